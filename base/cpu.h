/* The few operations that are written once for each processor. */
#ifndef IOTREE_BASE_CPU_H
#define IOTREE_BASE_CPU_H

#include "base/compiler.h"
#include "base/pass.h"

#include <stdint.h>

/* cpu_cycles counts a few billion a second on every processor. */
#define CPU_TICKS_IN_A_FEW_MILLISECONDS (1 << 23)

#if defined(__x86_64__)

#define CPU_CLOCK_SOURCE "tsc\n"
#define CPU_VDSO_CLOCK "__vdso_clock_gettime"

/* Where `header.multiple_threads` is in what pthread_self points to, up to glibc 2.31. */
#define CPU_MULTIPLE_THREADS_AT 24

HOT_INLINE uintptr_t cpu_thread_pointer(void)
{
    uintptr_t pointer;

    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

HOT_INLINE uint64_t cpu_cycles(void)
{
    return __builtin_ia32_rdtsc();
}

/* An add by the only thread that writes `place`, while others may read it. */
HOT_INLINE void cpu_local_add(uint64_t *place, uint64_t amount)
{
    __asm__ volatile("addq %1, %0" : "+m"(*place) : "er"(amount));
}

/* Fetch-and-add that a signal can't split, though another thread can. */
HOT_INLINE uint64_t cpu_local_fetch_add(uint64_t *place, uint64_t amount)
{
    __asm__ volatile("xaddq %0, %1" : "+r"(amount), "+m"(*place));
    return amount;
}

HOT_INLINE long cpu_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* The same with the pass as its last argument. */
HOT_INLINE long cpu_syscall_with_pass(long number, long a, long b, long c, long d, long e)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;

    __asm__ volatile("movabs %6, %%r9; syscall; xor %%r9d, %%r9d"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "i"(PASS)
                     : "rcx", "r9", "r11", "memory");
    return number;
}

#elif defined(__aarch64__)

#define CPU_CLOCK_SOURCE "arch_sys_counter\n"
#define CPU_VDSO_CLOCK "__kernel_clock_gettime"
#define CPU_MULTIPLE_THREADS_AT 0

HOT_INLINE uintptr_t cpu_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

/* The counter runs at anything from about 20 MHz to 1 GHz. Latency bins and the widths of timelines
 * are in ticks, so it is scaled to between 2^31 and 2^32 a second. Firmware states the frequency,
 * and may leave it 0; the true length of a tick is measured all the same. */
HOT_INLINE uint64_t cpu_cycles(void)
{
    uint64_t frequency;
    uint64_t count;

    __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count << __builtin_clz((uint32_t)frequency | 1 << 24);
}

HOT_INLINE void cpu_local_add(uint64_t *place, uint64_t amount)
{
    STORE(*place, LOAD(*place) + amount);
}

HOT_INLINE uint64_t cpu_local_fetch_add(uint64_t *place, uint64_t amount)
{
    return __atomic_fetch_add(place, amount, __ATOMIC_RELAXED);
}

HOT_INLINE long cpu_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;

    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

HOT_INLINE long cpu_syscall_with_pass(long number, long a, long b, long c, long d, long e)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;

    __asm__ volatile("mov x5, %6; movk x5, %7, lsl 16; movk x5, %8, lsl 32; movk x5, %9, lsl 48;"
                     "svc 0; mov x5, 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "i"(PASS & 0xffff),
                       "i"(PASS >> 16 & 0xffff), "i"(PASS >> 32 & 0xffff), "i"(PASS >> 48)
                     : "x5", "memory");
    return x0;
}

#else
#error "iotree runs on x86-64 and AArch64"
#endif

#endif
