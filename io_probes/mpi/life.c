/* The start and the end of MPI: the ranks agree on their job, and at its end write its log. */
#include "base/digits.h"
#include "base/glibc.h"
#include "base/warn.h"
#include "io_probes/files/folding.h"
#include "io_probes/kernel/ledger.h"
#include "io_probes/late_binding.h"
#include "io_probes/life/own_job.h"
#include "io_probes/mpi/call.h"
#include "io_probes/mpi/file.h"
#include "io_probes/mpi/reduce/shutdown.h"
#include "io_probes/mpi/roll_call.h"
#include "io_probes/traced.h"
#include "runtime/epoch.h"
#include "runtime/phase.h"
#include "stats/schema/process.h"
#include "stats/view.h"

#include <errno.h>
#include <sys/random.h>

#define PATIENCE_NS (5 * NS_PER_SECOND)

/* Apart from mpi_outermost, since the program's own MPI-IO may run inside MPI_Finalize. */
static THREAD_LOCAL uintptr_t outermost;

static struct mpi_job job = {.mpi = &mpi, .settings = &runtime_settings, .warn_route = &warn_route};
static mpi_shutdown_function *write_log; /* NULL unless every rank will call it */
static long joined_by;                   /* this process; its forked children are no ranks */

static mpi_shutdown_function *load_module(void)
{
    if (!runtime_is_counting())
        return NULL;

    void *module = late_load_beside(MPI_MODULE_FILE);
    void *entry = module ? LIBDL(dlsym)(module, MPI_MODULE_ENTRY) : NULL;
    const char *problem = LIBDL(dlerror)();

    if (!entry && problem)
        WARN("the ranks can't write one log: ", problem);
    return entry;
}

static int64_t new_key(void)
{
    uint64_t key = clock_unix_ns();

    SYSCALL(getrandom, &key, sizeof key, GRND_NONBLOCK);
    return (int64_t)(key >> 1 | 1);
}

/* It is nonblocking so that we can speak, and so that no blocking call of an unprofiled rank is
 * taken for its part. To give up would not be safe: a rank that is only late would then wait for us
 * in MPI_Finalize. */
static bool find_largest(const int64_t *own, int64_t *largest, int count)
{
    uint64_t speak_ns = clock_steady_ns() + PATIENCE_NS;
    mpi_handle request = 0;
    int result = mpi.Iallreduce(own, largest, count, mpi.int64, mpi.max, mpi.world, &request);

    for (int is_done = false; result == MPI_OK && !is_done;) {
        result = mpi.Test(&request, &is_done, mpi.no_status);
        if (is_done || clock_steady_ns() < speak_ns)
            continue;

        speak_ns = UINT64_MAX;
        if (roll_call_take_the_floor())
            WARN("MPI_Init is still waiting for some ranks, and will for ever if one isn't "
                 "profiled: profile them all, or set IOTREE_MPI_REDUCE=no for all");
    }
    return result == MPI_OK;
}

static bool all_may_be_profiled(void)
{
    int absentee = roll_call_absentee(job.size);
    char number[DECIMAL_ROOM + 1];

    if (absentee >= 0 && roll_call_take_the_floor()) {
        *put_decimal(number, (unsigned)absentee) = '\0';
        WARN("rank ", number, " is not profiled, so the ranks write no joint log in MPI_Finalize; ",
             "IOTREE_MPI_REDUCE=no for all says that this is meant");
    }
    return absentee < 0;
}

/* The one collective call that we add before MPI_Finalize. */
static void agree_on_job(void)
{
    enum { CANT_WRITE, KEEPS_RECORDS, PRINTS_TIMES, KEY, PID, NEGATED_START, TERMS };
    mpi_shutdown_function *entry = load_module();
    int64_t agreed[TERMS];
    const int64_t own[TERMS] = {
        [CANT_WRITE] = !entry,
        [KEEPS_RECORDS] = !runtime_settings.mpi_shared_records,
        [PRINTS_TIMES] = runtime_settings.mpi_timing,
        [KEY] = job.rank == 0 ? new_key() : 0,
        [PID] = job.rank == 0 ? joined_by : 0,
        [NEGATED_START] = -(int64_t)job.start_unix_ns,
    };

    if (!find_largest(own, agreed, TERMS))
        return;

    write_log = agreed[CANT_WRITE] ? NULL : entry;
    job.shares_records = !agreed[KEEPS_RECORDS];
    job.prints_times = agreed[PRINTS_TIMES];
    job.key = (uint64_t)agreed[KEY];
    job.first_pid = agreed[PID];
    job.start_unix_ns = (uint64_t)-agreed[NEGATED_START];
}

static void note_rank(void)
{
    static struct stats_kind ranks = {.cls = &rank_class};
    struct stats_lane *lane = runtime_enter();
    struct stats_update update;

    if (!lane)
        return;

    struct stats_node *node = stats_node_add(lane, &ranks, stats_root(), "", 0, NULL);

    if (node && stats_update_begin(&update, lane, node)) {
        stats_set(&update, RANK_NUMBER_AT, (uint64_t)job.rank);
        stats_set(&update, RANK_JOB_SIZE_AT, (uint64_t)job.size);
        stats_set(&update, RANK_JOB_KEY_AT, job.key);
        stats_set(&update, RANK_JOB_PID_AT, (uint64_t)job.first_pid);
        stats_set(&update, RANK_JOB_START_AT, job.start_unix_ns);
    }
    stats_lane_leave(lane);
}

static int never_copy(mpi_handle comm, int key, void *state, void *value, void *copy,
                      int *is_copied)
{
    (void)comm, (void)key, (void)state, (void)value, (void)copy;
    *is_copied = false;
    return MPI_OK;
}

static void note_within_mpi(bool is_within)
{
    folding_within_mpi(is_within);
    traced_tell(is_within ? PACT_WITHIN_MPI : PACT_OUTSIDE_MPI);
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first, and libraries close
 * their files there. Ours is the oldest, so what follows it is MPI's own. */
static int on_last_attribute(mpi_handle comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    note_within_mpi(outermost != 0);
    return MPI_OK;
}

static void starting(void)
{
    note_within_mpi(true);
    if (runtime_settings.mpi_reduce)
        roll_call_join();
}

static int started(int result)
{
    int program_errno = errno;
    int key = 0;

    if (result == MPI_OK) {
        joined_by = SYSCALL(getpid);
        job.start_unix_ns =
            runtime_is_counting() ? spool_header()->origin.unix_ns : clock_unix_ns();
        mpi.Comm_rank(mpi.world, &job.rank);
        mpi.Comm_size(mpi.world, &job.size);
        if (runtime_settings.mpi_reduce && all_may_be_profiled())
            agree_on_job();
        note_rank();
        if (mpi.Comm_create_keyval(never_copy, on_last_attribute, &key, NULL) == MPI_OK)
            mpi.Comm_set_attr(mpi.self, key, NULL);
    }

    roll_call_leave();
    note_within_mpi(false);
    errno = program_errno;
    return result;
}

INTERPOSE_MPI_IF(Init, outermost, true, (int *count, char ***words), (count, words))
{
    starting();
    return started(next(count, words));
}

INTERPOSE_MPI_IF(Init_thread, outermost, true, (int *count, char ***words, int wanted, int *given),
                 (count, words, wanted, given))
{
    starting();
    return started(next(count, words, wanted, given));
}

static void seal_and_write(void)
{
    uint64_t began_ns = clock_steady_ns();
    struct process_trees trees = {0};
    struct stats_scope scope = {.last_epoch = STATS_LATE_EPOCH - 1, .epochs = &trees.epochs};

    requests_abandon(NULL);
    runtime_hook_settle();
    ledger_take();
    epoch_seal();
    traced_tell(PACT_SEAL);

    struct spool_view view = spool_view_of_self();
    ucs_status_t status = stats_snapshot_of(&view, scope, &trees.whole);

    phases_complete_for_log(&view, &trees.whole, trees.whole.unix_ns, false);
    if (status != UCS_OK || trees.whole.failed)
        stats_tree_free(&trees.whole);
    if (write_log(&job, &trees, began_ns)) {
        PUBLISH(spool_header()->is_sealed, true);
        phases_restart();
    }

    stats_tree_free(&trees.whole);
    stats_tree_free(&trees.epochs);
}

/* It has no parameter, so it is given one that nobody reads. */
INTERPOSE_MPI_IF(Finalize, outermost, true, (void *unused), (unused))
{
    if (write_log && joined_by == SYSCALL(getpid)) {
        int program_errno = errno;

        note_within_mpi(true);
        seal_and_write();
        note_within_mpi(false);
        write_log = NULL;
        errno = program_errno;
    }

    int result = next(unused);

    note_within_mpi(false);
    return result;
}

INTERPOSE_MPI_IF(Abort, outermost, true, (mpi_handle comm, int status), (comm, status))
{
    requests_abandon(NULL);
    runtime_hook_settle();
    ledger_take();
    if (job.key && joined_by == SYSCALL(getpid))
        own_job_save_node(job.key);

    note_within_mpi(true);
    return next(comm, status);
}
