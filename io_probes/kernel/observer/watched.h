/* The processes and threads of the job that the observer watches. nodes.h makes their nodes in its
 * spool. Only the observer's thread uses them. */
#ifndef IOTREE_IO_PROBES_KERNEL_OBSERVER_WATCHED_H
#define IOTREE_IO_PROBES_KERNEL_OBSERVER_WATCHED_H

#include "base/id_table.h"
#include "base/syscall.h"
#include "config/settings.h"
#include "io_probes/kernel/observer/task.h"
#include "stats/schema/ledger.h"
#include "stats/schema/waits.h"
#include "stats/shard.h"
#include "stats/view.h"

#include <limits.h>
#include <time.h>

/* A `waited` node. */
struct waited_file {
    uint64_t *cells;
    const char *path;
    uint64_t present[2]; /* for mapped.c: the bytes of its mappings, as last seen and as now */
    bool is_data;
};

/* What a thread or a process is doing for a lead: a counter of waits_class. For a stall, `file` is
 * NULL or the cells of what it is waiting for, which like its `path` outlast any process. */
struct doing {
    unsigned counter;
    uint64_t *file;
    const char *path;
    bool is_fault;
    bool is_loading;
};

/* For stall.c: what the helpers of a process are doing in this round. */
struct helpers {
    unsigned stalled;
    unsigned running;
    unsigned running_peers; /* those that have also been seen in I/O */
    struct doing any_stalled;
    struct doing any_running;
    struct doing steady; /* one that runs and is seldom in I/O; WAITS_TOTAL if there is none */
    bool do_io;          /* any of them, or of their own helpers */
    bool use_sockets;
    bool sleep;
};

/* A program's own spool, with the descriptor that spool_view_join gave. All zeros is none. */
struct joined_spool {
    struct spool_view view;
    int fd;
};

/* NULL if there is none. */
static inline struct spool_header *joined_header(const struct joined_spool *joined)
{
    return (struct spool_header *)joined->view.base;
}

static inline bool joined_has_ended(const struct joined_spool *joined)
{
    return joined_header(joined) && !spool_is_in_use(joined->fd);
}

static inline void joined_close(struct joined_spool *joined)
{
    if (joined_header(joined))
        SYSCALL(close, joined->fd);
    spool_view_close(&joined->view);
}

/* For phases.c. The spool is joined once the process has begun a phase. */
struct watched_phases {
    struct joined_spool spool;
    uint64_t followed;          /* the hash of the last link's target */
    struct id_table nodes;      /* ours, by the references of theirs */
    struct stats_node *current; /* NULL outside all phases */
};

/* For live_stall.c. The spool is joined once the lead has stalled. */
struct live_stall {
    struct joined_spool spool;
    uint64_t untold_ns;
    uint64_t pause_ns; /* between two searches for a spool */
    uint64_t pause_left_ns;
};

enum { KNOWN_SOCKETS = 64 };

struct watched {
    pid_t pid;
    struct watched *parent; /* its nearest ancestor that lives; NULL for the command */

    /* Its nodes and their cells. Only a lead has `waits`. */
    struct stats_node *node;
    uint64_t *cells;
    uint64_t *ledger;
    uint64_t *waits;
    struct stats_node *waits_node;
    struct id_table files; /* by the hash of their paths */

    struct buffer tasks; /* the main thread first */
    size_t next_task;    /* whose turn it is, if there are too many for one round */
    size_t turns_due;    /* until each has been looked at since the process last ran */
    uint64_t searched;   /* the watch's searches, when its threads were last listed */
    unsigned rounds;
    unsigned ledger_round;

    clockid_t clock;
    uint64_t used_ns;
    uint64_t newly_used_ns; /* since the last round */
    bool has_run;
    bool has_run_since_ledger;
    bool is_gone;
    int stat_fd;
    int io_fd;

    /* For a lead: how long its main thread has run or waited for a processor, and how much of that
     * is new in this round. The second is negative if it isn't known. */
    uint64_t scheduled_ns;
    int64_t newly_scheduled_ns;
    int schedule_fd;

    uint64_t image; /* changes with exec */
    bool is_shell;
    bool is_in_rank;
    uint64_t earlier[LEDGER_FIGURES]; /* what it had done before we began */

    struct watched_phases phases;
    struct live_stall live_stall;
    struct helpers helpers;
    struct doing doing; /* in its latest round */
    bool has_made_last_round;
    struct history history;
    uint64_t credit_ns;

    /* The hashes of the local sockets that its main thread was seen waiting on. */
    uint32_t sockets[KNOWN_SOCKETS];
    size_t socket_count;
    bool is_on_new_socket;

    struct waited_file *faulting; /* the file to which its page faults go */
    uint64_t faults_seen;
    uint64_t faults_when_mapped;
    uint64_t shared_pages;
    uint64_t mapped_ns; /* when it was found, or its mappings were last looked at */
    uint64_t used_ns_when_mapped;
};

/* A new one has `settings`, `folder` and `is_traced` set, and is otherwise zeros. */
struct watch {
    const struct settings *settings;
    const char *folder;
    char first_directory[PATH_MAX];
    bool is_under_way;
    bool is_traced;
    bool lists_children; /* a kernel may be built without that */

    uint64_t unix_ns;     /* of this round */
    uint64_t round_ns;    /* the time that it stands for */
    unsigned steps_aside; /* in this round */
    uint64_t seed;

    struct stats_lane *lane;
    struct buffer processes; /* pointers; a parent comes before its children */
    struct id_table by_pid;
    uint64_t *commands_ledger;
    bool command_has_ended;

    int newest_fd;
    uint64_t newest_id; /* of any thread on the machine */
    bool was_new;
    uint64_t searches; /* rounds so far in which there may have been new threads or children */
    struct buffer text;
    struct buffer path;
};

#define EACH_WATCHED(each, watch) BUFFER_EACH (struct watched *, each, &(watch)->processes)

/* Sets a ledger to what the kernel's `figures` have grown by since the `earlier` ones. If they lack
 * the bytes, those stay as they were. */
void watched_set_ledger(uint64_t *ledger, const uint64_t *figures, const uint64_t *earlier,
                        uint64_t unix_ns);

/* Begins with the command, on the observer's thread. */
void watch_begin(struct watch *watch, pid_t command, bool is_under_way);

/* Finds who has come and gone, and what each thread is doing. */
void watch_look(struct watch *watch, bool is_last);

/* Frees all but the spool. */
void watch_end(struct watch *watch);

/* A number below `end`, which isn't 0. */
static inline uint64_t watch_random(struct watch *watch, uint64_t end)
{
    watch->seed = watch->seed * UINT64_C(6364136223846793005) + 1;
    return (watch->seed >> 24) % end;
}

#endif
