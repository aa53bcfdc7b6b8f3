/* The short way for a call that its stream's buffer absorbs. Such a call can't fail, so it is
 * counted first and the wrapper then jumps to the real function, with no frame of its own. */
#ifndef IOTREE_IO_PROBES_STDIO_ABSORBED_H
#define IOTREE_IO_PROBES_STDIO_ABSORBED_H

#include "io_probes/interpose.h"
#include "io_probes/stdio/stream.h"
#include "io_probes/threads.h"

/* The entry of a stream on a file, if nothing has to be looked up for it; else NULL. */
HOT_INLINE struct stream *stream_at_hand(const FILE *file, uint64_t generation)
{
    if (UNLIKELY(!file || (unsigned)file->_fileno >= LOW_DESCRIPTORS))
        return NULL;

    struct stream *stream = &low_descriptors[file->_fileno].stream;

    if (UNLIKELY(FOLLOW(stream->stamp) != ~generation || LOAD(stream->file) != file))
        return NULL;
    return LIKELY(stream->node) ? stream : NULL;
}

HOT_INLINE bool stream_is_ready_for(const struct stream *stream, const FILE *file,
                                    enum direction direction, size_t bytes)
{
    if (direction == IO_READ && UNLIKELY(stream->pushed_back))
        return false;
    return LIKELY(bytes) && LIKELY(file->_mode < 0) && LIKELY(!stream_has_moved(stream, file)) &&
           LIKELY(stream_can_absorb(file, direction, bytes));
}

/* False if the call has to go the long way, and then nothing was counted. It calls nothing. */
HOT_INLINE bool stream_count_absorbed(const FILE *file, enum direction direction, size_t bytes)
{
    struct stats_lane *lane = stats_lane_try();
    struct stats_update update;

    if (UNLIKELY(!lane))
        return false;

    struct stream *stream = stream_at_hand(file, lane->generation);
    bool is_absorbed = stream && stream_is_ready_for(stream, file, direction, bytes) &&
                       stats_update_try(&update, lane, stream->node) &&
                       LIKELY(update.shard->links[LINK_HEATMAP]);

    if (LIKELY(is_absorbed)) {
        *BY_DIRECTION(direction, &stream->read_mark, &stream->write_mark) += bytes;
        stream->position += bytes;
        stream_add_counts(&update, stream, direction, 1, bytes);
        breakdown_add_untimed_heat(&update, direction, bytes);
    }
    stats_lane_leave(lane);
    return is_absorbed;
}

/* Like INTERPOSE, for a call that moves `bytes` through `file`. The body that follows is the long
 * way. An absorbed call is no cancellation point, so its lock needs no clean-up handler. */
#define INTERPOSE_ABSORBABLE(type, name, locking, direction, file, bytes, parameters, arguments) \
    EXPORTED type interposed_##name parameters __asm__(#name);                                   \
    static type name##_in_full parameters;                                                       \
    static void *name##_next;                                                                    \
                                                                                                 \
    static OUT_OF_LINE type name##_locked parameters                                             \
    {                                                                                            \
        __typeof__(&interposed_##name) next = real_next(&name##_next, #name, NULL);              \
                                                                                                 \
        if (!stream_at_hand(file, spool_generation()) || !stream_needs_lock(file, locking))      \
            return name##_in_full arguments;                                                     \
                                                                                                 \
        flockfile(file);                                                                         \
        if (UNLIKELY(!stream_count_absorbed(file, direction, bytes))) {                          \
            funlockfile(file);                                                                   \
            return name##_in_full arguments;                                                     \
        }                                                                                        \
                                                                                                 \
        type result = next arguments;                                                            \
        funlockfile(file);                                                                       \
        return result;                                                                           \
    }                                                                                            \
                                                                                                 \
    type interposed_##name parameters                                                            \
    {                                                                                            \
        __typeof__(&interposed_##name) next = LOAD(name##_next);                                 \
                                                                                                 \
        if (UNLIKELY(!next) || ((locking) == LOCKING && !is_single_threaded()))                  \
            return name##_locked arguments;                                                      \
        if (LIKELY(stream_count_absorbed(file, direction, bytes)))                               \
            return next arguments;                                                               \
        return name##_in_full arguments;                                                         \
    }                                                                                            \
                                                                                                 \
    static OUT_OF_LINE type name##_in_full parameters

#endif
