#include "io_probes/kernel/ledger.h"

#include "base/file.h"
#include "io_probes/kernel/counts.h"
#include "io_probes/subject.h"
#include "io_probes/threads.h"
#include "stats/schema/calls.h"
#include "stats/schema/time_bins.h"
#include "stats/totals.h"

static PER_PROCESS struct stats_kind ledgers = {.cls = &ledger_class};
static PER_PROCESS struct stats_kind time_bins = {.cls = &time_bins_class};

/* The node, the cells of its one shard, and the spool that they are in. */
static PER_PROCESS struct stats_node *ledger;
static PER_PROCESS uint64_t *cells;
static PER_PROCESS uint64_t cells_stamp;

void ledger_start(struct stats_lane *lane, struct stats_node *process)
{
    struct stats_node *node = stats_node_add(lane, &ledgers, process, "", 0, NULL);
    struct stats_shard *shard = node ? stats_shard_shared(lane, node) : NULL;

    /* A forked child's count in the kernel starts from nothing. */
    if (cells)
        memset(file_own_bytes, 0, sizeof file_own_bytes);
    if (!shard)
        return;

    shard->cells[LEDGER_BIRTH] = spool_header()->birth;
    ledger = node;
    cells = shard->cells;
    PUBLISH(cells_stamp, current_stamp());
}

/* Holding a lane keeps the cells mapped through a fork in a signal handler. */
HOT_INLINE struct stats_lane *enter(void)
{
    struct stats_lane *lane = runtime_enter();

    if (!lane || FOLLOW(cells_stamp) == ~lane->generation)
        return lane;

    stats_lane_leave(lane);
    return NULL;
}

HOT_INLINE void add(unsigned counter, uint64_t amount)
{
    if (is_single_threaded())
        cpu_local_fetch_add(&cells[counter], amount);
    else
        __atomic_fetch_add(&cells[counter], amount, __ATOMIC_RELAXED);
}

void ledger_add(unsigned counter, uint64_t amount)
{
    struct stats_lane *lane = amount ? enter() : NULL;

    if (lane) {
        add(counter, amount);
        stats_lane_leave(lane);
    }
}

void ledger_add_other(enum direction direction, uint64_t bytes)
{
    struct stats_lane *lane = bytes ? enter() : NULL;

    if (lane) {
        add(LEDGER_OTHER_READ + direction, bytes);
        add(LEDGER_OTHER_CALLS, 1);
        stats_lane_leave(lane);
    }
}

void ledger_add_unbooked(enum direction direction, uint64_t bytes)
{
    ledger_add(LEDGER_UNBOOKED_READ + direction, bytes);
}

void ledger_place_time(struct stats_lane *lane, enum placed_time kind, uint64_t ns)
{
    if (FOLLOW(cells_stamp) != ~lane->generation || LOAD(spool.crowded))
        return;

    struct stats_node *node = stats_node_child(lane, &time_bins, ledger, placed_time_names[kind]);
    struct stats_shard *shard = node ? stats_shard_shared(lane, node) : NULL;

    if (shard)
        time_bins_add(shard->cells, clock_unix_ns(), ns);
}

void ledger_add_message_time(uint64_t ns)
{
    struct stats_lane *lane = enter();

    if (lane) {
        add(LEDGER_MESSAGE_TIME, ns);
        ledger_place_time(lane, PLACED_MESSAGES, ns);
        stats_lane_leave(lane);
    }
}

void ledger_set(unsigned counter, uint64_t value)
{
    struct stats_lane *lane = runtime_is_counting() ? enter() : NULL;

    if (lane) {
        STORE(cells[counter], value);
        stats_lane_leave(lane);
    }
}

void ledger_add_own_bytes(void)
{
    for (enum own_transfer way = OWN_READ; runtime_is_counting() && way <= OWN_WRITE; way++)
        ledger_add(LEDGER_OTHER_READ + way,
                   __atomic_exchange_n(&file_own_bytes[way], 0, __ATOMIC_RELAXED));
}

/* What a snapshot gives is all threads' time, so this says only how much of it was the others'. In
 * that way a program that never gets here is taken to have made its calls on its main thread. */
static uint64_t time_of_other_threads(struct stats_lane *lane)
{
    struct call_times all = {0};
    struct call_times own = {0};

    for (enum layer_id layer = LAYER_POSIX; layer <= LAYER_DIRECTORY; layer++) {
        const struct stats_kind *kind = record_kind(layer);

        if (!LOAD(kind->ref))
            continue;

        for (uint32_t i = 0; i < kind->cls->count; i++) {
            enum role role = kind->cls->counters[i].role;
            bool is_time = layer == LAYER_DIRECTORY
                               ? i == DIRECTORY_UNRECORDED_TIME
                               : role >= ROLE_READ_TIME && role <= ROLE_META_TIME;
            uint64_t total = 0;

            if (is_time || role == ROLE_COLLECTIVE_READS || role == ROLE_COLLECTIVE_WRITES)
                stats_totals(kind, &i, 1, &total);
            if (is_time) {
                all.ns[layer % LAYER_DIRECTORY] += total;
                own.ns[layer % LAYER_DIRECTORY] += stats_total_of_thread(lane, kind, i);
            } else {
                own.collectives = all.collectives += total;
            }
        }
    }
    return ledger_call_time(&all) - MIN(ledger_call_time(&own), ledger_call_time(&all));
}

static void read_figures(uint64_t *figures, char *text)
{
    struct rusage own = {0};
    struct rusage children = {0};

    file_read_text("/proc/self/io", text, KERNEL_IO_ROOM);
    kernel_parse_io(text, figures);
    SYSCALL(getrusage, RUSAGE_SELF, &own);
    SYSCALL(getrusage, RUSAGE_CHILDREN, &children);
    kernel_add_usage(&own, figures);
    kernel_add_usage(&children, figures);
    figures[LEDGER_HAS_REAPED] = children.ru_minflt > 0;
    figures[LEDGER_TAKEN] = clock_unix_ns();
}

void ledger_take(void)
{
    uint64_t figures[LEDGER_BIRTH] = {0};

    ledger_add_own_bytes();

    struct stats_lane *lane = subject_may_forbid_calls() ? NULL : enter();

    if (!lane)
        return;

    read_figures(figures, lane->scratch);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        STORE(cells[i], figures[i]);

    /* Turning ticks into seconds would wait until the program is a millisecond old. */
    if (!is_single_threaded() && clock_steady_ns() - spool_header()->origin.steady_ns > NS_PER_MS &&
        SYSCALL(gettid) == SYSCALL(getpid))
        STORE(cells[LEDGER_THREAD_CALL_TIME], time_of_other_threads(lane));
    stats_lane_leave(lane);
}
