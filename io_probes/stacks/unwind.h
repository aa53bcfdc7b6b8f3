/* Steps from a native frame to its caller, by the tables that C++ exceptions use (.eh_frame).
 *
 * The system's unwinders take locks, allocate or load a library, which no wrapper may. This one
 * follows only the stack pointer, the frame pointer and the return address, and reads nothing that
 * the kernel hasn't vouched for. It stops at a frame that needs more, such as a signal's. */
#ifndef IOTREE_IO_PROBES_STACKS_UNWIND_H
#define IOTREE_IO_PROBES_STACKS_UNWIND_H

#include "base/compiler.h"
#include "base/reach.h"
#include "io_probes/stacks/loaded.h"

/* `at` is within the instruction that the frame is at, which for a caller is the call. */
struct native_frame {
    uintptr_t at;
    uintptr_t stack_pointer;
    uintptr_t frame_pointer;
};

/* Where a caller's register was saved. */
struct saved_register {
    enum { IN_PLACE, BY_FRAME, BY_FRAME_POINTER, NOWHERE } how;
    int32_t offset;
};

/* How to leave the frame at one address. Its base is the caller's stack pointer. */
struct unwind_rule {
    uint32_t base_register; /* by DWARF's numbers */
    int32_t base_offset;
    bool base_is_stored; /* the sum is not the base, but its address */
    struct saved_register return_address;
    struct saved_register frame_pointer;
};

enum { KEPT_RULES = 256, REMEMBERED_RULES = 8 };

/* It starts as zeros, and has one user at a time. */
struct unwinder {
    struct reach stack;
    struct unwind_rule remembered[REMEMBERED_RULES];
    struct kept_rule {
        uint64_t key;
        struct unwind_rule rule;
    } kept[KEPT_RULES];
};

/* Gives the caller's own frame. The caller must make other calls, and outlast the walk. */
HOT_INLINE struct native_frame unwind_begin(struct unwinder *unwinder)
{
    struct native_frame frame;

    unwinder->stack = (struct reach){0};
#if defined(__x86_64__)
    __asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0; nop"
                     : "=r"(frame.at), "=r"(frame.stack_pointer), "=r"(frame.frame_pointer));
#elif defined(__aarch64__)
    __asm__ volatile("mov %2, x29; mov %1, sp; adr %0, ."
                     : "=r"(frame.at), "=r"(frame.stack_pointer), "=r"(frame.frame_pointer));
#endif
    return frame;
}

/* Makes `frame`, which is in `object`, its caller. False if there is none that can be found. */
bool unwind_step(struct unwinder *unwinder, const struct loaded_object *object,
                 struct native_frame *frame);

#endif
