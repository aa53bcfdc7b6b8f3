#include "runtime/phase.h"

#include "base/pages.h"
#include "runtime/runtime.h"
#include "stats/series.h"

#include <string.h>

enum { PATH_SLOTS = 2048 };

_Static_assert((int)MOST_PHASES < (int)PHASE_NUMBERS, "a period has room for each number");

/* Changes need the spool's lock, and searches don't. */
struct paths {
    uint16_t slots[PATH_SLOTS]; /* numbers, by a hash of the outer path and the name */
    uint16_t count;
    struct phase phases[MOST_PHASES + 1];
};

struct nesting {
    struct phase *innermost; /* NULL while the thread has none open */
    uint64_t generation;     /* of the spool that the next two are true of */
    bool is_main;
    uint8_t inherited; /* so many levels were begun by another process */
    uint8_t permanent; /* and so many by another program, which makes them never end */

    /* For each depth, the begins that have opened nothing, and whose ends are still to come. */
    uint32_t idle_begins[DEEPEST_PHASE + 1];
};

static struct stats_kind phases_kind = {.cls = &phases_class};
static struct stats_kind phase_kind = {.cls = &phase_class};

static struct paths *paths;
static struct phase *leading; /* the main thread's */
static uint64_t announced_generation;

static THREAD_LOCAL struct nesting self;

/* Paths. */

static unsigned depth_of(const struct phase *phase)
{
    return phase ? phase->depth : 0;
}

static bool is_named(const struct phase *phase, const char *name, size_t length)
{
    return phase->name[length] == '\0' && memcmp(phase->name, name, length) == 0;
}

/* The slot that has the path, or the empty one where it belongs. */
static uint16_t *slot_of(const struct phase *outer, const char *name, size_t length)
{
    for (size_t at = hash_bytes((uintptr_t)outer, name, length);; at++) {
        uint16_t *slot = &paths->slots[at % PATH_SLOTS];
        uint16_t number = FOLLOW(*slot);
        const struct phase *phase = &paths->phases[number];

        if (!number || (phase->outer == outer && is_named(phase, name, length)))
            return slot;
    }
}

static struct phase *find_path(const struct phase *outer, const char *name, size_t length)
{
    uint16_t number = FOLLOW(paths) ? FOLLOW(*slot_of(outer, name, length)) : 0;

    return number ? &paths->phases[number] : NULL;
}

/* It needs the lock. NULL past the limit, and without memory. */
static struct phase *add_path(struct phase *outer, const char *name, size_t length)
{
    if (!paths)
        PUBLISH(paths, pages_map(sizeof *paths));

    struct phase *phase = find_path(outer, name, length);

    if (phase || !paths || paths->count == MOST_PHASES)
        return phase;

    STORE(paths->count, paths->count + 1);
    phase = &paths->phases[paths->count];
    phase->outer = outer;
    phase->number = paths->count;
    phase->depth = (uint8_t)(depth_of(outer) + 1);
    memcpy(phase->name, name, length);
    PUBLISH(*slot_of(outer, name, length), phase->number);
    return phase;
}

static struct phase *find_or_add_path(struct phase *outer, const char *name, size_t length)
{
    struct phase *phase = find_path(outer, name, length);

    if (LIKELY(phase) || depth_of(outer) == DEEPEST_PHASE ||
        (FOLLOW(paths) && LOAD(paths->count) == MOST_PHASES))
        return phase;

    spool_lock();
    phase = add_path(outer, name, length);
    spool_unlock();
    return phase;
}

static struct phase *open_already(const char *name, size_t length)
{
    struct phase *phase = self.innermost;

    while (phase && !is_named(phase, name, length))
        phase = phase->outer;
    return phase;
}

/* Nodes. */

/* It needs the lock. A NULL phase stands for the node above all. NULL when there is no room. */
static struct stats_node *node_of(struct stats_lane *lane, struct phase *phase)
{
    if (!phase) {
        struct stats_node *top = stats_node_child(lane, &phases_kind, stats_root(), "");

        STORE(spool_header()->are_phases_traced, runtime_settings.trace.count > 0);
        PUBLISH(spool_header()->phases, top ? spool_ref_of(top) : 0);
        return top;
    }
    if (phase->generation == lane->generation)
        return phase->node;

    struct stats_node *outer = node_of(lane, phase->outer);
    struct stats_node *node =
        outer ? stats_node_add(lane, &phase_kind, outer, phase->name, strlen(phase->name), NULL)
              : NULL;
    struct stats_shard *shard = node ? stats_shard_shared(lane, node) : NULL;

    if (!shard)
        return NULL;

    STORE(shard->cells[PHASE_NUMBER], phase->number);
    phase->node = node;
    phase->cells = shard->cells;
    PUBLISH(phase->generation, lane->generation);
    return node;
}

static bool has_node(struct phase *phase)
{
    if (LIKELY(FOLLOW(phase->generation) == spool_generation()))
        return true;

    struct stats_lane *lane = stats_lane_claim(stats_stack_mark());

    if (!lane)
        return false;

    spool_lock();
    bool is_made = node_of(lane, phase);
    spool_unlock();
    stats_lane_leave(lane);
    return is_made;
}

/* Times. The first thread to come opens a stretch, and the last to leave closes it. */

/* Two threads can read the same time, since the clock moves in steps and may be read ahead of the
 * add. A stretch is known by its start, so that is kept later than the end of the one before. */
static void open_stretch(uint64_t *cells)
{
    if (__atomic_fetch_add(&cells[PHASE_OPEN], 1, __ATOMIC_ACQ_REL) > 0)
        return;

    uint64_t now = clock_ticks();
    uint64_t last_end = LOAD(cells[PHASE_LAST_END]);
    uint64_t start = MAX(now, last_end + 1);

    if (!LOAD(cells[PHASE_FIRST_BEGIN]))
        STORE(cells[PHASE_FIRST_BEGIN], start);
    STORE(cells[PHASE_OPEN_SINCE], start);
}

/* Half of the room for traces is kept for calls. */
static void trace_stretch(const struct phase *phase, uint64_t start, uint64_t end)
{
    size_t limit = runtime_settings.trace_limit;
    struct stats_lane *lane = LOAD(spool_header()->trace_bytes) < limit / 2 && !LOAD(spool.crowded)
                                  ? runtime_enter()
                                  : NULL;

    if (!lane)
        return;

    struct stats_shard *shard = stats_shard_find_or_add(lane, phase->node);

    if (shard)
        stats_trace(lane, shard, &(struct stats_event){.start = start, .end = end}, limit);
    stats_lane_leave(lane);
}

/* The start is read, and the end stored, while this thread still keeps any other from opening the
 * next stretch. The start is cleared afterwards, unless the next one's has replaced it. */
static void close_stretch(const struct phase *phase)
{
    uint64_t *cells = phase->cells;
    uint64_t threads = FOLLOW(cells[PHASE_OPEN]);
    uint64_t start;
    uint64_t end = 0;

    do {
        start = LOAD(cells[PHASE_OPEN_SINCE]);
        if (threads == 1) {
            end = clock_ticks();
            end = MAX(end, start);
            STORE(cells[PHASE_LAST_END], end);
        }
    } while (!__atomic_compare_exchange_n(&cells[PHASE_OPEN], &threads, threads - 1, false,
                                          __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    if (threads > 1)
        return;

    __atomic_compare_exchange_n(&cells[PHASE_OPEN_SINCE], &(uint64_t){start}, 0, false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    __atomic_fetch_add(&cells[PHASE_TIME], end - start, __ATOMIC_RELAXED);
    if (UNLIKELY(runtime_settings.trace.count))
        trace_stretch(phase, start, end);
}

/* Threads. */

static void enter(struct phase *phase)
{
    self.innermost = phase;
    if (!self.is_main) {
        stats_phase_own(phase ? phase->number : 0);
        return;
    }

    PUBLISH(leading, phase);
    stats_phase_lead(phase ? phase->number : 0);
    STORE(spool_header()->phase, phase && has_node(phase) ? spool_ref_of(phase->node) : 0);
}

/* The thread that forked is the child's main thread, in the phase that it was counting in. */
static bool join_spool(void)
{
    struct stats_lane *lane = stats_lane_claim(stats_stack_mark());

    if (!lane)
        return false;

    stats_lane_leave(lane);
    self.generation = spool_generation();
    self.is_main = SYSCALL(gettid) == SYSCALL(getpid);
    if (self.is_main && !self.innermost)
        self.innermost = FOLLOW(leading);
    self.inherited = (uint8_t)depth_of(self.innermost);
    enter(self.innermost);
    return true;
}

static bool has_joined(void)
{
    return LIKELY(self.generation == spool_generation()) || join_spool();
}

static ucs_status_t pass_over(ucs_status_t status)
{
    self.idle_begins[depth_of(self.innermost)]++;
    return status;
}

ucs_status_t phase_begin(const char *name)
{
    size_t length = name ? strnlen(name, LONGEST_PHASE_NAME) : 0;

    if (!has_joined())
        return pass_over(UCS_ERR_NO_MEMORY);
    if (length == 0)
        return pass_over(UCS_ERR_INVALID_PARAM);

    struct phase *recurring = open_already(name, length);
    struct phase *phase = recurring ? recurring : find_or_add_path(self.innermost, name, length);

    if (!phase || !has_node(phase))
        return pass_over(phase || !FOLLOW(paths) ? UCS_ERR_NO_MEMORY : UCS_ERR_EXCEEDS_LIMIT);

    __atomic_fetch_add(&phase->cells[PHASE_COUNT], 1, __ATOMIC_RELAXED);
    if (recurring)
        return pass_over(UCS_OK);

    if (self.is_main && UNLIKELY(announced_generation != self.generation)) {
        announced_generation = self.generation;
        runtime_link_spool(PHASES_LINK_SUFFIX);
    }
    open_stretch(phase->cells);
    enter(phase);
    return UCS_OK;
}

ucs_status_t phase_end(void)
{
    bool is_joined = has_joined();
    const struct phase *phase = self.innermost;
    unsigned depth = depth_of(phase);

    if (self.idle_begins[depth]) {
        self.idle_begins[depth]--;
        return UCS_OK;
    }
    if (!is_joined || !phase || depth == self.permanent)
        return UCS_ERR_INVALID_PARAM;

    if (depth > self.inherited)
        close_stretch(phase);
    else
        self.inherited--;
    enter(phase->outer);
    return UCS_OK;
}

const struct phase *phase_current(void)
{
    return self.innermost ? self.innermost : FOLLOW(leading);
}

void phase_inherit(const char *name, size_t length)
{
    bool is_fit = length > 0 && length <= LONGEST_PHASE_NAME && has_joined() &&
                  depth_of(self.innermost) == self.permanent;
    struct phase *phase = is_fit ? find_or_add_path(self.innermost, name, length) : NULL;

    if (phase) {
        self.inherited = self.permanent = phase->depth;
        enter(phase);
    }
}

void phases_resume(void)
{
    if (paths && SYSCALL(gettid) == SYSCALL(getpid))
        join_spool();
    else if (leading)
        has_node(leading);
}

void phases_restart(void)
{
    uint64_t now = clock_ticks();

    for (unsigned number = 1; FOLLOW(paths) && number <= LOAD(paths->count); number++) {
        const struct phase *phase = &paths->phases[number];

        if (FOLLOW(phase->generation) != spool_generation())
            continue;

        uint64_t *cells = phase->cells;
        uint64_t since = LOAD(cells[PHASE_OPEN]) ? now : 0;

        STORE(cells[PHASE_COUNT], 0);
        STORE(cells[PHASE_TIME], 0);
        STORE(cells[PHASE_FIRST_BEGIN], since);
        if (since)
            STORE(cells[PHASE_OPEN_SINCE], since);
    }
}
