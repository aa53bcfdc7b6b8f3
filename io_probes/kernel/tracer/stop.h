/* The registers of a stopped thread, under names that are the same on every processor. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_STOP_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_STOP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

struct stop {
    pid_t tid;
    struct user_regs_struct registers;
};

/* False if the thread is gone, or runs a program of another architecture. */
bool stop_read(struct stop *stop, pid_t tid);

/* False only for a program of another architecture. */
bool stop_is_native(pid_t tid);

/* Gives it the registers as they are now. */
void stop_write(const struct stop *stop);

/* Of the call that it is in. The first argument is gone once there is a result. */
long stop_number(const struct stop *stop);
unsigned long long *stop_argument(struct stop *stop, unsigned index);
unsigned long long *stop_result(struct stop *stop);

uintptr_t stop_instruction(const struct stop *stop);
uintptr_t stop_stack(const struct stop *stop);
uintptr_t stop_thread_pointer(const struct stop *stop);

#endif
