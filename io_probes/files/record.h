/* Finds or makes the node that a file's calls count into, at one layer.
 *
 * Any thread or signal handler may call these, and those that take a lane need it held. They give
 * NULL for what is no file (a pipe, a socket, a terminal), and RECORD_MISSED, having counted the
 * call as missed, when there is no room even for a folded record.
 */
#ifndef IOTREE_IO_PROBES_FILES_RECORD_H
#define IOTREE_IO_PROBES_FILES_RECORD_H

#include "io_probes/files/descriptor.h"
#include "io_probes/files/path.h"
#include "runtime/runtime.h"
#include "stats/shard.h"

#define RECORD_MISSED ((struct stats_node *)1)

/* A directory's calls are found and folded as a layer's files are, and are counted with POSIX. */
#define LAYER_DIRECTORY MODULE_IDS

enum direction { IO_READ, IO_WRITE };

/* The words of a record's state. The first three are when its last call of each kind ended. */
enum { BUSY_READING = IO_READ, BUSY_WRITING = IO_WRITE, BUSY_OTHERWISE, RECORD_ALIGNMENT };

/* One of two constants, chosen at compile time wherever `direction` is known. */
#define BY_DIRECTION(direction, reading, writing) ((direction) == IO_READ ? (reading) : (writing))

static inline bool is_record(const struct stats_node *node)
{
    return node && node != RECORD_MISSED;
}

/* Whether IOTREE_MODULES has it. */
bool record_layer_is_counted(enum layer_id layer);

/* Its class is NULL for a layer without probes. */
const struct stats_kind *record_kind(enum layer_id layer);

/* Whether it stands for many files: those of a system prefix, or also those past the limit. */
bool record_is_system(const struct stats_node *node);
bool record_is_folded(const struct stats_node *node);

/* For stats_stand_in: in a full spool, a file's or a directory's calls go to its mount's folded
 * record. Other nodes are few, and may still grow. */
stats_stand_in_function record_stand_in;

/* The file that `name` means, as for openat. `fd` is open on it, or is -1 if the caller knows that
 * it is a file. */
struct stats_node *record_of_path(struct stats_lane *lane, enum layer_id layer, int directory,
                                  const char *name, int fd);

/* The file that `fd` is open on: as another layer named it, or else as the kernel does. */
struct stats_node *record_of_descriptor(struct stats_lane *lane, enum layer_id layer, int fd);

/* The dataset or variable `name` in a file. Its record is named FILE:NAME, and folds as that does.
 */
struct stats_node *record_of_array(struct stats_lane *lane, enum layer_id layer,
                                   const struct stats_node *file, const char *name);

/* A record that exists, or NULL. Here the path needn't end with a NUL. */
struct stats_node *record_find(enum layer_id layer, struct path path);

/* The directory that holds a record's file; and the one that the record itself stands for. */
struct stats_node *directory_of_record(struct stats_lane *lane, const struct stats_node *record);
struct stats_node *directory_behind_record(struct stats_lane *lane,
                                           const struct stats_node *record);

/* The directory that holds `name`, as for openat, or with `itself` the one that it names. Neither
 * has to exist: after some hundreds that don't, the nearest that does stands in. */
struct stats_node *directory_of_name(struct stats_lane *lane, int at, const char *name,
                                     bool itself);

/* Enters a descriptor that we didn't see opened in the table. Gives its POSIX record, or NULL if
 * calls on it are not to be counted. */
struct stats_node *record_adopt(int fd);

/* A directory was renamed, so the names that open directories had are no longer to be trusted. */
void record_directory_renamed(void);

/* When a call begins that names a file. The tree starts first, since that chooses the clock. */
HOT_INLINE uint64_t record_clock(void)
{
    if (UNLIKELY(!spool_generation()))
        runtime_start();
    return path_asked_at = clock_ticks();
}

/* Takes a lane to update a node that was looked up under `stamp`. True if the caller is to count,
 * and then to call record_update_end. A fork in a signal handler makes a stamp old. */
HOT_INLINE bool record_update_begin(struct stats_update *update, struct stats_node *node,
                                    uint64_t stamp)
{
    struct stats_lane *lane = runtime_enter();

    if (UNLIKELY(!lane))
        return false;
    if (LIKELY(stamp == ~lane->generation) && LIKELY(stats_update_begin(update, lane, node)))
        return true;

    stats_lane_leave(lane);
    return false;
}

HOT_INLINE void record_update_end(const struct stats_update *update)
{
    stats_lane_leave(update->lane);
}

/* Counts a call from `start` to `end` into a timer and a pair of timestamps. */
HOT_INLINE void record_span(const struct stats_update *update, unsigned busy, unsigned timer,
                            unsigned first_start, unsigned last_end, uint64_t start, uint64_t end)
{
    stats_min_nonzero(update, first_start, start);
    stats_max(update, last_end, end);
    stats_add_busy_time(update, timer, &update->node->state[busy], start, end);
}

/* Once more bytes have been read than the highest offset, the first pass over a file is taken to be
 * over. That is exact for passes in order, and close for shuffled ones. */
HOT_INLINE void record_add_reread(const struct stats_update *update, unsigned bytes_read,
                                  unsigned highest_offset, unsigned timer, uint64_t ticks)
{
    if (*stats_cell(update, bytes_read) > *stats_cell(update, highest_offset) + 1)
        stats_add(update, timer, ticks);
}

#endif
