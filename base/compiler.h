/* Hints that shape the hot path, and the few macros that all code shares. */
#ifndef IOTREE_BASE_COMPILER_H
#define IOTREE_BASE_COMPILER_H

#include <sys/param.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define EXPORTED __attribute__((visibility("default")))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* On a declaration, lets other files reach a variable without the global offset table. */
#define INTERNAL __attribute__((visibility("hidden")))

/* The initial-exec model never calls the allocator, which the default model can. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* For what is remembered of the process that is counted. The tracer counts many, and exchanges all
 * such variables as it turns from one to the next (io_probes/subject.h). */
#define PER_PROCESS __attribute__((section("per_process")))

/* For a variable of a page or more. The linker sorts by alignment, so the small variables come to
 * lie together, and a process that starts takes fewer page faults. */
#define BULKY __attribute__((aligned(4096)))

/* Plain moves that another thread, or a signal handler, may race with. */
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

/* For a link to an object: whoever follows the link sees the object filled in. */
#define FOLLOW(link) __atomic_load_n(&(link), __ATOMIC_ACQUIRE)
#define PUBLISH(link, value) __atomic_store_n(&(link), value, __ATOMIC_RELEASE)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* -1, 0 or 1, as qsort wants it. This, MIN and MAX evaluate their arguments twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
