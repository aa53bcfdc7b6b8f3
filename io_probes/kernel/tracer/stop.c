#include "io_probes/kernel/tracer/stop.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

/* Gives how many bytes the kernel had, or 0. */
static size_t read_set(pid_t tid, int set, void *bytes, size_t size)
{
    struct iovec room = {bytes, size};

    return ptrace(PTRACE_GETREGSET, tid, (long)set, &room) == 0 ? room.iov_len : 0;
}

bool stop_read(struct stop *stop, pid_t tid)
{
    stop->tid = tid;
    return read_set(tid, NT_PRSTATUS, &stop->registers, sizeof stop->registers) ==
           sizeof stop->registers;
}

bool stop_is_native(pid_t tid)
{
    struct user_regs_struct registers;
    size_t size = read_set(tid, NT_PRSTATUS, &registers, sizeof registers);

    return size == 0 || size == sizeof registers;
}

void stop_write(const struct stop *stop)
{
    struct iovec registers = {(void *)&stop->registers, sizeof stop->registers};

    ptrace(PTRACE_SETREGSET, stop->tid, (long)NT_PRSTATUS, &registers);
}

#if defined(__x86_64__)

long stop_number(const struct stop *stop)
{
    return (long)stop->registers.orig_rax;
}

unsigned long long *stop_argument(struct stop *stop, unsigned index)
{
    struct user_regs_struct *all = &stop->registers;
    unsigned long long *const arguments[] = {&all->rdi, &all->rsi, &all->rdx,
                                             &all->r10, &all->r8,  &all->r9};

    return arguments[index];
}

unsigned long long *stop_result(struct stop *stop)
{
    return &stop->registers.rax;
}

uintptr_t stop_instruction(const struct stop *stop)
{
    return stop->registers.rip;
}

uintptr_t stop_stack(const struct stop *stop)
{
    return stop->registers.rsp;
}

uintptr_t stop_thread_pointer(const struct stop *stop)
{
    return stop->registers.fs_base;
}

#elif defined(__aarch64__)

long stop_number(const struct stop *stop)
{
    return (int)stop->registers.regs[8];
}

unsigned long long *stop_argument(struct stop *stop, unsigned index)
{
    return &stop->registers.regs[index];
}

unsigned long long *stop_result(struct stop *stop)
{
    return &stop->registers.regs[0];
}

uintptr_t stop_instruction(const struct stop *stop)
{
    return stop->registers.pc;
}

uintptr_t stop_stack(const struct stop *stop)
{
    return stop->registers.sp;
}

uintptr_t stop_thread_pointer(const struct stop *stop)
{
    uint64_t pointer = 0;

    read_set(stop->tid, NT_ARM_TLS, &pointer, sizeof pointer);
    return pointer;
}

#endif
