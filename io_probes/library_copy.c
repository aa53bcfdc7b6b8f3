#include "io_probes/library_copy.h"

#include "base/glibc.h"
#include "base/hash.h"
#include "base/pages.h"
#include "io_probes/late_binding.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <link.h>

/* Stands for the copy of a caller that links none. */
static BULKY struct library_copy unlinked;

static THREAD_LOCAL struct {
    const struct library *library;
    struct library_copy *copy;
} latest;

/* By its file's name, since another may come to lie at the same address. Never 0. */
static uint64_t key_of_caller(const void *caller)
{
    return hash_text(0, late_file_of(caller)) | UINT64_C(1) << 63;
}

/* NULL if the table is full. */
static struct known_caller *place_of_caller(struct library_copies *copies, uint64_t key)
{
    for (size_t step = 0; step < COUNT_OF(copies->callers); step++) {
        struct known_caller *place = &copies->callers[(key + step) % COUNT_OF(copies->callers)];
        uint64_t held = LOAD(place->key);

        if (!held && __atomic_compare_exchange_n(&place->key, &held, key, false, __ATOMIC_RELAXED,
                                                 __ATOMIC_RELAXED))
            return place;
        if (held == key)
            return place;
    }
    return NULL;
}

static struct library_copy *find_copy(struct library_copy *copy, const void *anchor)
{
    while (copy && copy->anchor != anchor)
        copy = copy->next;
    return copy;
}

/* It holds no lock, since a constructor that runs under the loader's may get here too. */
static struct library_copy *copy_with(const struct library *library, const void *anchor)
{
    struct library_copy *first = FOLLOW(library->copies->first);
    struct library_copy *copy = find_copy(first, anchor);

    if (copy || !anchor || !(copy = pages_map(library->copy_size)))
        return copy;

    copy->anchor = anchor;
    copy->handle = late_library_of(anchor);
    copy->is_first = anchor == LIBDL(dlsym)(RTLD_NEXT, library->anchor);
    copy->is_counted = copy->handle && runtime_start() &&
                       (runtime_settings.modules >> library->layer & 1) && library->load(copy);
    do {
        struct library_copy *rival = find_copy(first, anchor);

        if (rival) {
            pages_unmap(copy, library->copy_size);
            return rival;
        }
        copy->next = first;
    } while (!__atomic_compare_exchange_n(&library->copies->first, &first, copy, false,
                                          __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    return copy;
}

static OUT_OF_LINE struct library_copy *look_up_copy(const struct library *library,
                                                     const void *caller, bool takes_any)
{
    int program_errno = errno;
    struct library_copy *copy =
        copy_with(library, takes_any ? late_find(library->anchor, caller)
                                     : late_find_linked(library->anchor, library->prefix, caller));

    LIBDL(dlerror)();
    errno = program_errno;
    return copy;
}

static struct library_copy *copy_of_caller(const struct library *library, const void *caller)
{
    struct known_caller *known = place_of_caller(library->copies, key_of_caller(caller));
    struct library_copy *copy = known ? FOLLOW(known->copy) : NULL;

    if (UNLIKELY(!copy)) {
        copy = look_up_copy(library, caller, false);
        if (known)
            PUBLISH(known->copy, copy ? copy : &unlinked);
    }
    if (LIKELY(copy && copy != &unlinked))
        return copy;

    /* A tail call hides the true caller, whose other calls have most likely just been made. */
    return latest.library == library ? latest.copy : look_up_copy(library, caller, true);
}

static OUT_OF_LINE stub_function *look_up_function(struct library_copy *copy,
                                                   const struct stub *stub)
{
    int program_errno = errno;
    stub_function *function = NULL;

    if (copy->is_first || copy->handle)
        function = LIBDL(dlsym)(copy->is_first ? RTLD_NEXT : copy->handle, stub->name);
    STORE(copy->functions[stub->number], function);
    LIBDL(dlerror)();
    errno = program_errno;
    return function;
}

stub_function *library_bind(const struct library *library, const struct stub_call *call,
                            struct library_copy **copy)
{
    *copy = copy_of_caller(library, call->caller);
    if (!*copy)
        return NULL;

    stub_function *function = LOAD((*copy)->functions[call->stub->number]);

    latest.library = library;
    latest.copy = *copy;
    return LIKELY(function) ? function : look_up_function(*copy, call->stub);
}
