/* Standing in for a library's function, and reaching the function that we stand in for. */
#ifndef IOTREE_IO_PROBES_INTERPOSE_H
#define IOTREE_IO_PROBES_INTERPOSE_H

#include "base/compiler.h"

#include <stdbool.h>

/* Defines the exported symbol `name`. In C it has another name, so the macros, renames and
 * attributes that libc's headers attach to `name` don't apply. */
#define INTERPOSE(type, name, parameters)                      \
    EXPORTED type interposed_##name parameters __asm__(#name); \
    type interposed_##name parameters

/* Defines a function of the printf or scanf kind, whose last named parameter is `format`, by the
 * interposer that takes the given arguments and a va_list. */
#define INTERPOSE_VARIADIC(name, with_list, parameters, ...)    \
    INTERPOSE(int, name, parameters)                            \
    {                                                           \
        va_list list;                                           \
                                                                \
        va_start(list, format);                                 \
        int result = interposed_##with_list(__VA_ARGS__, list); \
        va_end(list);                                           \
        return result;                                          \
    }

/* Takes the parentheses off a list of parameters or arguments. */
#define UNWRAP(...) __VA_ARGS__

/* The next definition of an interposed symbol: REAL(read)(fd, buffer, size). */
#define REAL(name)                                                                \
    __extension__({                                                               \
        static void *next_definition;                                             \
        (__typeof__(&interposed_##name))real_next(&next_definition, #name, NULL); \
    })

/* The same for a wrapper that counts the call, which a tracer is then not to count again. The
 * function takes only words, five at most for the first and six for the second. */
#define COUNTED(name) COUNTED_AS(name, false)
#define COUNTED_WIDE(name) COUNTED_AS(name, true)
#define COUNTED_AS(name, is_wide)                                                       \
    __extension__({                                                                     \
        static void *next_definition;                                                   \
        (__typeof__(&interposed_##name))counted_next(&next_definition, #name, is_wide); \
    })

/* Finds `name` in the objects loaded after this one, and keeps it in `cache`. `version` is the one
 * that the caller asked for, or NULL for the default. Unlike dlsym it allocates nothing, leaves
 * dlerror alone and takes no lock for what libc has, so any thread or signal handler may call it.
 * A function that no library has, and that has no substitute, fails with ENOSYS. */
void *real_find(void **cache, const char *name, const char *version) __attribute__((cold));

/* Under a tracer, it gives and keeps the function's stub (io_probes/traced.h). */
void *counted_find(void **cache, const char *name, bool is_wide) __attribute__((cold));

/* The path by which this library was loaded, or "". It takes no lock. */
const char *own_object_path(void);

HOT_INLINE void *real_next(void **cache, const char *name, const char *version)
{
    void *function = LOAD(*cache);

    return LIKELY(function) ? function : real_find(cache, name, version);
}

HOT_INLINE void *counted_next(void **cache, const char *name, bool is_wide)
{
    void *function = LOAD(*cache);

    return LIKELY(function) ? function : counted_find(cache, name, is_wide);
}

#endif
