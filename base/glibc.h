/* One build runs on every glibc from 2.28 on. So the libraries that enter a program link only what
 * libc.so.6 of that release has, and find the rest here when they first need it.
 *
 * Before 2.34 the functions of <dlfcn.h> and most of <pthread.h> are in libraries of their own. We
 * don't link those, since every process would then load them. LIBDL(dlsym)(handle, name) takes the
 * program's copy, and loads the library if the program has none. No signal handler may use these.
 */
#ifndef IOTREE_BASE_GLIBC_H
#define IOTREE_BASE_GLIBC_H

#include "base/compiler.h"

#include <dlfcn.h>
#include <pthread.h>

#define LIBDL(name) GLIBC_FUNCTION(GLIBC_LIBDL, name)
#define LIBPTHREAD(name) GLIBC_FUNCTION(GLIBC_LIBPTHREAD, name)

enum glibc_part { GLIBC_LIBDL, GLIBC_LIBPTHREAD };

#define GLIBC_FUNCTION(part, name)                                           \
    __extension__({                                                          \
        static void *glibc_definition;                                       \
        (__typeof__(&(name)))glibc_function(&glibc_definition, part, #name); \
    })

/* If the library can't be loaded, it gives a function that fails as that library's do. */
void *glibc_find(void **cache, enum glibc_part part, const char *name) __attribute__((cold));

static inline void *glibc_function(void **cache, enum glibc_part part, const char *name)
{
    void *function = FOLLOW(*cache);

    return LIKELY(function) ? function : glibc_find(cache, part, name);
}

/* libc's clone, under the name that is not interposed. */
int libc_clone(int (*function)(void *), void *stack, int flags, void *argument,
               ...) __asm__("__clone");

/* What only some releases of libc.so.6 have, or NULL. Any thread or signal handler may call it. */
void *glibc_optional(const char *name);

#endif
