/* Preloaded, it reads the cycle counter around each call and counts nothing. No profiler that times
 * every call can cost less. */
#include "base/cpu.h"

#include <dlfcn.h>
#include <sys/types.h>

static __thread uint64_t spent __attribute__((tls_model("initial-exec"), used));

/* The names differ in C, so that no header's declaration is in the way. */
#define TIMED(type, name, parameters, arguments) \
    type timed_##name parameters __asm__(#name); \
    type timed_##name parameters                 \
    {                                            \
        static __typeof__(&timed_##name) next;   \
                                                 \
        if (!next)                               \
            next = dlsym(RTLD_NEXT, #name);      \
                                                 \
        uint64_t start = cpu_cycles();           \
        type result = next arguments;            \
                                                 \
        spent += cpu_cycles() - start;           \
        return result;                           \
    }

TIMED(ssize_t, pread, (int fd, void *buffer, size_t size, off_t offset), (fd, buffer, size, offset))
TIMED(int, open, (const char *path, int flags, mode_t mode), (path, flags, mode))
TIMED(int, close, (int fd), (fd))
