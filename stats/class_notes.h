/* What a walk of a tree works out once for each class that it meets. A list has one user at a
 * time, and never calls malloc. */
#ifndef IOTREE_STATS_CLASS_NOTES_H
#define IOTREE_STATS_CLASS_NOTES_H

#include "base/arena.h"
#include "stats/class.h"

/* The first member of the user's own structure. */
struct class_note {
    const struct stats_class *cls;
    struct class_note *next; /* in the order they were added */
    size_t number;           /* from 0, in that order */
};

/* All zeros is an empty list. Freeing `memory` frees it. */
struct class_notes {
    struct class_note *first;
    struct class_note *last;
    struct class_note *recent;
    size_t count;
    struct arena memory;
};

/* The note on the class at this address, or NULL. */
static inline void *class_notes_find(struct class_notes *notes, const struct stats_class *cls)
{
    if (notes->recent && notes->recent->cls == cls)
        return notes->recent;

    for (struct class_note *note = notes->first; note; note = note->next)
        if (note->cls == cls)
            return notes->recent = note;
    return NULL;
}

/* A zeroed note of `size` bytes; NULL when memory runs out. */
static inline void *class_notes_add(struct class_notes *notes, const struct stats_class *cls,
                                    size_t size)
{
    struct class_note *note = arena_allocate(&notes->memory, size);

    if (!note)
        return NULL;

    *note = (struct class_note){.cls = cls, .number = notes->count++};
    *(notes->last ? &notes->last->next : &notes->first) = note;
    return notes->recent = notes->last = note;
}

#endif
