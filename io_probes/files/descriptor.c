#include "io_probes/files/descriptor.h"

#include "base/arena.h"
#include "base/pages.h"
#include "io_probes/files/path.h"
#include "runtime/runtime.h"

#include <limits.h>

struct shared_description {
    struct description description;
    uint32_t users;
    struct shared_description *next_spare;
};

BULKY struct descriptor low_descriptors[LOW_DESCRIPTORS];
BULKY struct descriptor *descriptor_chunks[INT_MAX / DESCRIPTORS_IN_A_CHUNK + 1];
PER_PROCESS uint32_t sharing_epoch = 1;
PER_PROCESS bool descriptors_are_distrusted;

static struct descriptor blank;
static PER_PROCESS int highest_made;

/* Guarded by the spool's lock. Nothing is unmapped, since a call in flight may still point here. */
static PER_PROCESS struct shared_description *spares;
static PER_PROCESS struct arena memory;
static PER_PROCESS uint64_t memory_stamp;

struct descriptor *descriptor_high(int fd)
{
    struct descriptor *chunk =
        fd < 0 ? NULL : FOLLOW(descriptor_chunks[fd / DESCRIPTORS_IN_A_CHUNK]);

    return chunk ? &chunk[fd % DESCRIPTORS_IN_A_CHUNK] : &blank;
}

static void add_chunk(struct descriptor **place)
{
    struct descriptor *none = NULL;
    struct descriptor *chunk = pages_keep(DESCRIPTORS_IN_A_CHUNK * sizeof *chunk);

    if (!__atomic_compare_exchange_n(place, &none, chunk, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        pages_unmap(chunk, DESCRIPTORS_IN_A_CHUNK * sizeof *chunk);
}

struct descriptor *descriptor_make(int fd)
{
    int highest = LOAD(highest_made);

    while (fd > highest && !__atomic_compare_exchange_n(&highest_made, &highest, fd, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    if (fd >= 0 && descriptor_at(fd) == &blank)
        add_chunk(&descriptor_chunks[fd / DESCRIPTORS_IN_A_CHUNK]);

    struct descriptor *descriptor = descriptor_at(fd);

    return descriptor == &blank ? NULL : descriptor;
}

/* A fork may have caught another thread in the arena, so a child starts its own. */
static void *allocate(size_t size)
{
    if (memory_stamp != current_stamp())
        memory = (struct arena){0};
    memory_stamp = current_stamp();
    return arena_allocate(&memory, size);
}

void descriptor_bind(int fd, struct stats_node *node, struct description description)
{
    bool is_made = (unsigned)fd < LOW_DESCRIPTORS && fd <= LOAD(highest_made);
    struct descriptor *descriptor = LIKELY(is_made) ? &low_descriptors[fd] : descriptor_make(fd);

    if (!descriptor)
        return;

    bool is_trusted = !LOAD(descriptors_are_distrusted);

    STORE(descriptor->own.position, description.position);
    STORE(descriptor->own.epoch, is_trusted ? description.epoch : ASK_THE_KERNEL);
    STORE(descriptor->own.appends, description.appends);
    STORE(descriptor->named_at, path_asked_at);
    STORE(descriptor->description, &descriptor->own);
    STORE(descriptor->node, node);
    STORE(descriptor->listed, NULL);
    PUBLISH(descriptor->stamp, is_trusted ? current_stamp() : 0);
}

/* The descriptor's description, moved to where it can outlive it, with one more user. */
static struct description *share(struct descriptor *descriptor)
{
    struct shared_description *shared = (struct shared_description *)descriptor->description;

    if (descriptor->description == &descriptor->own) {
        shared = spares ? spares : allocate(sizeof *shared);
        if (!shared)
            return NULL;

        spares = shared->next_spare;
        *shared = (struct shared_description){.description = descriptor->own, .users = 1};
        PUBLISH(descriptor->description, &shared->description);
    }
    shared->users++;
    return &shared->description;
}

static void unshare_description(struct descriptor *descriptor)
{
    spool_lock();
    if (descriptor->description != &descriptor->own) {
        struct shared_description *shared = (struct shared_description *)descriptor->description;

        STORE(descriptor->description, &descriptor->own);
        if (--shared->users == 0) {
            shared->next_spare = spares;
            PUBLISH(spares, shared);
        }
    }
    spool_unlock();
}

void descriptor_copy(int fd, int copy)
{
    struct descriptor *from = descriptor_at(fd);
    struct descriptor *to = descriptor_make(copy);

    spool_lock();

    struct description *shared = to && descriptor_is_known(from) ? share(from) : NULL;

    if (shared) {
        STORE(to->description, shared);
        STORE(to->node, from->node);
        STORE(to->listed, NULL);
        PUBLISH(to->stamp, current_stamp());
    } else {
        STORE(from->own.epoch, ASK_THE_KERNEL);
    }
    spool_unlock();
}

void descriptor_forget(int fd)
{
    struct descriptor *descriptor = descriptor_at(fd);

    if (runtime_in_vfork_child())
        return;

    if (descriptor_is_known(descriptor)) {
        STORE(descriptor->stamp, 0);
        if (LOAD(descriptor->description) != &descriptor->own)
            unshare_description(descriptor);
    }
    for (struct stream *stream = &descriptor->stream; stream; stream = FOLLOW(stream->next))
        if (LOAD(stream->stamp))
            STORE(stream->stamp, 0);
}

void descriptors_forget(unsigned first, unsigned last)
{
    if (runtime_in_vfork_child())
        return;

    for (unsigned fd = first; fd <= last && fd <= (unsigned)LOAD(highest_made); fd++)
        descriptor_forget((int)fd);
}

void descriptors_distrust(void)
{
    if (runtime_in_vfork_child())
        return;

    STORE(descriptors_are_distrusted, true);
    descriptors_forget(0, UINT_MAX);
}

static struct stream *stream_with(struct descriptor *descriptor, const FILE *file)
{
    struct stream *stream = &descriptor->stream;

    while (stream && LOAD(stream->file) != file)
        stream = FOLLOW(stream->next);
    return stream;
}

struct stream *descriptor_stream(int fd, FILE *file)
{
    struct descriptor *descriptor = descriptor_make(fd);

    if (!descriptor)
        return NULL;

    struct stream *stream = stream_with(descriptor, file);

    while (!stream && (stream = stream_with(descriptor, NULL)))
        if (!__atomic_compare_exchange_n(&stream->file, &(FILE *){NULL}, file, false,
                                         __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            stream = NULL;
    if (stream)
        return stream;

    spool_lock();
    stream = allocate(sizeof *stream);
    if (stream) {
        stream->file = file;
        stream->next = descriptor->stream.next;
        PUBLISH(descriptor->stream.next, stream);
    }
    spool_unlock();
    return stream;
}

void descriptions_share(void)
{
    __atomic_fetch_add(&sharing_epoch, SHARING_STEP, __ATOMIC_RELAXED);
}

/* The parts of the two arrays that may be in use. */

static size_t size_of_low(void)
{
    return (size_t)MIN(highest_made + 1, LOW_DESCRIPTORS) * sizeof *low_descriptors;
}

static size_t size_of_chunks(void)
{
    return (size_t)(highest_made / DESCRIPTORS_IN_A_CHUNK + 1) * sizeof(struct descriptor *);
}

void descriptors_put_away(struct buffer *saved)
{
    buffer_add(saved, low_descriptors, size_of_low());
    buffer_add(saved, descriptor_chunks, size_of_chunks());
    memset(low_descriptors, 0, size_of_low());
    memset(descriptor_chunks, 0, size_of_chunks());
}

void descriptors_take_out(const char *saved)
{
    memcpy(low_descriptors, saved, size_of_low());
    memcpy(descriptor_chunks, saved + size_of_low(), size_of_chunks());
}

void descriptors_free(void)
{
    arena_free(&memory);
}
