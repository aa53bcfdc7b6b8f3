/* vfork can't be wrapped in C: the child returns first, and overwrites the wrapper's frame. So the
 * return address and what vfork_begin gave stay in registers, which the kernel keeps for each. */
#include <sys/syscall.h>

    .text
    .globl vfork
    .globl __vfork
    .type vfork, %function
    .type __vfork, %function
vfork:
__vfork:
    .cfi_startproc

#if defined(__x86_64__)
    sub $8, %rsp
    .cfi_adjust_cfa_offset 8
    call vfork_begin
    add $8, %rsp
    .cfi_adjust_cfa_offset -8
    mov %rax, %rsi

    pop %rdi
    .cfi_adjust_cfa_offset -8
    .cfi_register %rip, %rdi
    mov $SYS_vfork, %eax
    syscall
    push %rdi
    .cfi_adjust_cfa_offset 8
    .cfi_restore %rip

    mov %rax, %rdi
    test %rax, %rax
    jnz vfork_end
    ret

#elif defined(__aarch64__)
    stp x29, x30, [sp, #-16]!
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset x30, 8
    bl vfork_begin
    ldp x29, x30, [sp], #16
    .cfi_adjust_cfa_offset -16
    .cfi_restore x30
    mov x9, x0

    mov x0, #0x4111 /* CLONE_VM | CLONE_VFORK | SIGCHLD */
    mov x1, sp
    mov x8, #SYS_clone
    svc #0

    cbz x0, 1f
    mov x1, x9
    b vfork_end
1:
    ret
#endif

    .cfi_endproc
    .size vfork, . - vfork
    .size __vfork, . - __vfork

    .section .note.GNU-stack, "", %progbits
