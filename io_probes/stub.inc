/* The assembler's half of io_probes/stub.h. */

/* Defines the exported function `name`, which enters the C function of this file's stub_table with
 * the given traits. It is two instructions, and needs no relocation. */
.macro stub name, traits:vararg
    .pushsection .rodata
    .balign 2
.Lstub_\name:
    .short .Lstub_count
1:  .byte \traits
    .org 1b + 4
    .asciz "\name"
    .popsection
    .set .Lstub_count, .Lstub_count + 1

    .globl \name
    .type \name, %function
\name:
#if defined(__x86_64__)
    lea .Lstub_\name(%rip), %r11
    jmp .Lstub_enter
#elif defined(__aarch64__)
    adrp x9, .Lstub_\name
    add x9, x9, :lo12:.Lstub_\name
    b .Lstub_enter
#endif
    .size \name, . - \name
.endm

/* Comes before a file's stubs. It lays out a struct stub_call, and calls `handler` with that. */
.macro stub_table handler
    .set .Lstub_count, 0
    .text
    .type \handler\()_entry, %function
\handler\()_entry:
.Lstub_enter:
    .cfi_startproc
#if defined(__x86_64__)
    sub $8, %rsp
    .cfi_adjust_cfa_offset 8
    .rept 6
    pushq 56(%rsp)
    .cfi_adjust_cfa_offset 8
    .endr
    .irp word, %r9, %r8, %rcx, %rdx, %rsi, %rdi, 104(%rsp), %r11
    pushq \word
    .cfi_adjust_cfa_offset 8
    .endr
    mov %rsp, %rdi
    call \handler
    add $120, %rsp
    .cfi_adjust_cfa_offset -120
    ret
#elif defined(__aarch64__)
    stp x29, x30, [sp, #-128]!
    .cfi_adjust_cfa_offset 128
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    stp x9, x30, [sp, #16]
    stp x0, x1, [sp, #32]
    stp x2, x3, [sp, #48]
    stp x4, x5, [sp, #64]
    stp x6, x7, [sp, #80]
    ldp x0, x1, [sp, #128]
    stp x0, x1, [sp, #96]
    ldp x0, x1, [sp, #144]
    stp x0, x1, [sp, #112]
    add x0, sp, #16
    bl \handler
    ldp x29, x30, [sp], #128
    .cfi_adjust_cfa_offset -128
    .cfi_restore x29
    .cfi_restore x30
    ret
#endif
    .size \handler\()_entry, . - \handler\()_entry
.endm

/* Comes after them. They share the entry's unwinding rules, since none touches the stack. */
.macro stub_table_end
    .cfi_endproc
    .if .Lstub_count > MOST_STUBS
    .error "raise MOST_STUBS"
    .endif
    .section .note.GNU-stack, "", %progbits
.endm
