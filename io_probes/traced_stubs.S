/* The assembler's half of io_probes/traced.c. */
#include "base/pass.h"
#include "io_probes/traced.h"

    .text

/* Stub N calls traced_enter with its own six arguments, and N as the seventh. */
    .globl traced_stubs
    .hidden traced_stubs
    .type traced_stubs, %function
    .balign TRACED_STUB_SIZE
traced_stubs:
    .cfi_startproc
    .set .Lnumber, 0
    .rept TRACED_STUBS
#if defined(__x86_64__)
    mov $.Lnumber, %r11d
    jmp .Lenter
#elif defined(__aarch64__)
    mov w6, .Lnumber
    b traced_enter
#endif
    .balign TRACED_STUB_SIZE
    .set .Lnumber, .Lnumber + 1
    .endr
#if defined(__x86_64__)
.Lenter:
    push %r11
    .cfi_adjust_cfa_offset 8
    call traced_enter
    pop %r11
    .cfi_adjust_cfa_offset -8
    ret
#endif
    .cfi_endproc
    .size traced_stubs, . - traced_stubs

/* Calls its sixth argument with the other five and the pass. */
    .globl traced_call_with_pass
    .hidden traced_call_with_pass
    .type traced_call_with_pass, %function
traced_call_with_pass:
    .cfi_startproc
#if defined(__x86_64__)
    push %r9
    .cfi_adjust_cfa_offset 8
    movabs $PASS, %r9
    xor %eax, %eax
    call *(%rsp)
    xor %r9d, %r9d
    pop %r11
    .cfi_adjust_cfa_offset -8
    ret
#elif defined(__aarch64__)
    stp x29, x30, [sp, #-16]!
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    mov x16, x5
    mov x5, (PASS & 0xffff)
    movk x5, (PASS >> 16 & 0xffff), lsl 16
    movk x5, (PASS >> 32 & 0xffff), lsl 32
    movk x5, (PASS >> 48), lsl 48
    blr x16
    mov x5, 0
    ldp x29, x30, [sp], #16
    .cfi_adjust_cfa_offset -16
    .cfi_restore x29
    .cfi_restore x30
    ret
#endif
    .cfi_endproc
    .size traced_call_with_pass, . - traced_call_with_pass

    .section .note.GNU-stack, "", %progbits
