#include "io_probes/stacks/sampler.h"

#include "base/digits.h"
#include "io_probes/files/record.h"
#include "io_probes/kernel/ledger.h"
#include "io_probes/stacks/unwind.h"
#include "io_probes/subject.h"
#include "stats/schema/families.h"

#include <errno.h>

/* The period doubles after so many stacks. */
enum { FIRST_PERIOD = CPU_TICKS_IN_A_FEW_MILLISECONDS / 3, STACKS_AT_A_PERIOD = 128 };
enum { MOST_DOUBLINGS = 24 };

/* Stacks may take one part in so many of the time in calls, and an advance on that. */
enum { PARTS_OF_THE_TIME = 80, ADVANCE = FIRST_PERIOD / 4 };

/* A stack that takes far longer than the last has most likely lost its processor meanwhile. So it
 * counts as at most twice as long, and this much more. */
enum { LARGEST_RISE = FIRST_PERIOD / 16 };

/* Of a deeper stack, the innermost frames are kept. */
enum { MOST_FRAMES = 96, LONGEST_FUNCTION = 256, LONGEST_FILE = 1024 };

/* A frame's further files count as their directories, and its further directories as none. */
enum { MOST_FILES = 8, MOST_PLACES = 32 };

enum { MOST_BYTES = 3 << 20, PARTS_OF_THE_LIMIT = 16 };
enum { MOST_MAPPINGS = 32, LARGE_MAPPING = 1 << 20 };

/* The words of a node's state: what tells it from its siblings, and its number of samples. */
enum { NODE_KEY, NODE_SAMPLES };

struct frame {
    uint64_t key;
    const struct loaded_object *object; /* NULL for one of Python's */
    union {
        uintptr_t offset;
        struct python_frame python;
    };
};

static struct stats_kind stacks_kind = {.cls = &stacks_class};
static struct stats_kind frame_kind = {.cls = &frame_class};
static struct stats_kind sample_kind = {.cls = &sample_class};

/* One thread takes a stack at a time, with its signals blocked. So none of this is on a stack,
 * which may be tiny. */
static struct work {
    uint64_t generation;
    struct stats_node *top;
    uint64_t taken;
    uint64_t mappings;
    uint64_t bytes;
    uint64_t cost;    /* the ticks that all stacks took */
    uint64_t charged; /* and that they were charged with */
    uint64_t last_cost;
    const struct python *python;
    size_t depth;
    struct frame frames[MOST_FRAMES]; /* innermost first */
    char name[2 * PATH_MAX];
    struct unwinder unwinder;
    struct loaded_objects loaded;
} work BULKY;

/* Walking. */

static bool walk_python(const struct python *python)
{
    uintptr_t next = python_top_frame(python);
    size_t first = work.depth;

    work.python = python;
    for (struct frame *frame = &work.frames[first];
         work.depth < MOST_FRAMES && python_read_frame(python, &next, &frame->python);
         frame++, work.depth++) {
        frame->key = hash_bytes(0, (const char *)&frame->python, sizeof frame->python);
        frame->object = NULL;
    }
    return work.depth > first;
}

/* Python's frames stand for the interpreter's own and for all beyond them. */
static OUT_OF_LINE void walk(void)
{
    struct native_frame frame = unwind_begin(&work.unwinder);
    bool has_tried_python = false;

    loaded_begin_walk(&work.loaded);
    for (work.depth = 0; work.depth < MOST_FRAMES;) {
        const struct loaded_object *object = loaded_find(&work.loaded, frame.at);

        if (!object || (object->python.minor && !has_tried_python && walk_python(&object->python)))
            return;

        has_tried_python |= object->python.minor;
        if (!object->is_ours)
            work.frames[work.depth++] = (struct frame){
                hash_mix(object->mark, frame.at - object->bias), object, {frame.at - object->bias}};
        if (!unwind_step(&work.unwinder, object, &frame))
            return;
    }
}

/* Naming. Each function writes into work.name, and gives the end. */

static char *put_field(char *end, const char *text, size_t length)
{
    for (size_t i = 0; i < MIN(length, PATH_MAX); i++)
        *end++ = (char)(text[i] == '\n' ? ' ' : text[i]);
    return end;
}

static char *name_frame(const struct frame *frame)
{
    char *end = work.name;

    if (frame->object) {
        end = put_field(stpcpy(end, "\n\n\n"), frame->object->path, strlen(frame->object->path));
        end = put_decimal(stpcpy(end, "\n"), frame->offset);
        return put_decimal(stpcpy(end, "\n"), frame->object->mark);
    }

    end = python_put_text(work.python, frame->python.name, end, LONGEST_FUNCTION);
    end = python_put_text(work.python, frame->python.file, stpcpy(end, "\n"), LONGEST_FILE);
    return put_decimal(stpcpy(end, "\n"), python_line(work.python, &frame->python));
}

static char *name_call(unsigned kind, uint64_t amount)
{
    char *end = stpcpy(stpcpy(work.name, sample_kind_word(kind)), "\n");

    if (kind == CALL_READ || kind == CALL_WRITE)
        end = put_decimal(end, size_bin(amount));
    else if (amount == ENOENT || amount == ENOTDIR)
        end = stpcpy(end, SAMPLE_MISSING);
    return stpcpy(end, "\n");
}

/* Storing. Functions give NULL when the stacks have had their share of memory. */

static bool has_room(void)
{
    return !LOAD(spool.crowded) &&
           work.bytes < MIN(MOST_BYTES, runtime_settings.memory_limit / PARTS_OF_THE_LIMIT);
}

static struct stats_node *find_child(const struct stats_node *parent, uint64_t key)
{
    for (spool_ref ref = parent->first_child; ref;) {
        struct stats_node *child = spool_at(ref);

        if (child->state[NODE_KEY] == key)
            return child;
        ref = child->next;
    }
    return NULL;
}

static struct stats_node *add_child(struct stats_lane *lane, struct stats_kind *kind,
                                    struct stats_node *parent, uint64_t key, const char *name_end)
{
    size_t length = (size_t)(name_end - work.name);

    work.bytes += sizeof(struct stats_node) + length + SPOOL_WORD;
    return stats_node_add(lane, kind, parent, work.name, length, (uint64_t[4]){[NODE_KEY] = key});
}

static struct stats_node *innermost_frame(struct stats_lane *lane)
{
    struct stats_node *node = work.top;

    for (size_t i = work.depth; node && i-- > 0;) {
        const struct frame *frame = &work.frames[i];
        struct stats_node *child = find_child(node, frame->key);

        if (!child && has_room())
            child = add_child(lane, &frame_kind, node, frame->key, name_frame(frame));
        node = child;
    }
    return node;
}

static struct stats_node *sample_under(struct stats_lane *lane, struct stats_node *frame,
                                       const struct stats_node *place, char *call_end)
{
    const char *slash = strrchr(place->name, '/');
    bool is_file =
        place->cls != LOAD(record_kind(LAYER_DIRECTORY)->ref) && slash && !record_is_system(place);
    const size_t lengths[] = {place->name_length,
                              is_file ? (size_t)(slash - place->name) : place->name_length, 0};
    const uint64_t limits[] = {MOST_FILES, MOST_PLACES, UINT64_MAX};

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const char *end = put_field(call_end, place->name, lengths[i]);
        uint64_t key = hash_bytes(1, work.name, (size_t)(end - work.name));
        struct stats_node *sample = find_child(frame, key);

        if (sample)
            return sample;
        if (frame->state[NODE_SAMPLES] < limits[i] && has_room()) {
            frame->state[NODE_SAMPLES]++;
            return add_child(lane, &sample_kind, frame, key, end);
        }
    }
    return NULL;
}

/* Only the thread that takes a stack writes these nodes, so each has one shard for a period,
 * whichever lane made it. */
static uint64_t *cells_of(struct stats_lane *lane, struct stats_node *node)
{
    uint64_t writer = stats_lane_writer(lane);

    if (!node)
        return NULL;

    STATS_EACH_SHARD_OF_EPOCH (shard, node, stats_writers_epoch(writer))
        if (stats_writers_period(shard->writer) == stats_writers_period(writer))
            return shard->cells;
    if (!has_room())
        return NULL;

    struct stats_shard *shard = stats_shard_add(lane, node, writer);

    work.bytes += sizeof *shard + STACKS_COUNTERS_COUNT * sizeof *shard->cells;
    return shard ? shard->cells : NULL;
}

/* A forked child has its parent's work, which another thread may have been in the middle of. */
static uint64_t *begin_stack(struct stats_lane *lane)
{
    if (work.generation && work.generation != lane->generation)
        memset(&work, 0, sizeof work);
    work.generation = lane->generation;

    if (!work.top && has_room())
        work.top = add_child(lane, &stacks_kind, stats_root(), 0, work.name);
    return cells_of(lane, work.top);
}

/* In whole numbers, since the program may look at its floating-point flags. */
static uint64_t rough_ns_of(uint64_t ticks, uint64_t now_ticks)
{
    enum { FRACTION = 256 };
    const struct clock_reading *origin = &spool_header()->origin;
    uint64_t ticks_in_a_while =
        (now_ticks - origin->ticks) / ((clock_steady_ns() - origin->steady_ns) / FRACTION + 1);

    return ticks_in_a_while ? ticks * FRACTION / ticks_in_a_while : 0;
}

static void take_stack(struct stats_lane *lane, const struct stats_node *place, unsigned kind,
                       uint64_t amount, uint64_t ticks)
{
    uint64_t start = clock_ticks();
    uint64_t bytes = work.generation == lane->generation ? work.bytes : 0;
    uint64_t *totals = begin_stack(lane);
    bool is_main = stats_thread_lane->thread_id == SYSCALL(getpid);

    if (!totals)
        return;

    ledger_place_time(lane, is_main ? PLACED_MAIN_CALLS : PLACED_THREAD_CALLS,
                      rough_ns_of(ticks, start));
    walk();

    struct stats_node *frame = innermost_frame(lane);
    uint64_t *cells =
        cells_of(lane, frame ? sample_under(lane, frame, place, name_call(kind, amount)) : NULL);
    uint64_t end = clock_ticks();
    uint64_t cost = end > start ? end - start : 0;

    cpu_local_add(cells ? &cells[SAMPLE_TIME] : &totals[STACKS_LOST_TIME], ticks);
    if (cells) {
        cpu_local_add(&cells[SAMPLE_MAIN_TIME], is_main ? ticks : 0);
        cpu_local_add(&cells[SAMPLE_COUNT], 1);
    }
    cpu_local_add(&totals[STACKS_TAKEN], 1);
    cpu_local_add(&totals[STACKS_OWN_TIME], cost);
    cpu_local_add(&totals[STACKS_BYTES], work.bytes - bytes);

    work.last_cost = MIN(cost, 2 * work.last_cost + LARGEST_RISE);
    STORE(work.cost, work.cost + work.last_cost);
    STORE(work.charged, work.charged + ticks);
    STORE(work.taken, work.taken + 1);
}

/* False if another thread is taking one. After a fork in a signal handler, the lane is of the
 * parent's spool, and its counts are dropped. */
static bool try_to_take(struct stats_lane *lane, const struct stats_node *place, unsigned kind,
                        uint64_t amount, uint64_t ticks)
{
    if (LOAD(spool.life->is_taking_stack))
        return false;

    int program_errno = errno;
    uint64_t signals = signals_block();
    bool has_turn = lane->generation == spool_generation() &&
                    !__atomic_exchange_n(&spool.life->is_taking_stack, true, __ATOMIC_ACQUIRE);

    if (has_turn) {
        take_stack(lane, place, kind, amount, ticks);
        PUBLISH(spool.life->is_taking_stack, false);
    }
    signals_restore(signals);
    errno = program_errno;
    return has_turn;
}

/* The periods. */

/* A program's seccomp filter may kill it for the system calls that a stack takes. */
static bool are_wanted(void)
{
    return runtime_settings.call_sites && !subject_may_forbid_calls();
}

static uint64_t spent_by(const struct call_time *time)
{
    return time->granted - (uint64_t)time->left;
}

/* They vary, so that no rhythm of the program's keeps step with them. */
static void grant_period(struct call_time *time)
{
    uint64_t spent = spent_by(time);
    uint64_t doublings = LOAD(work.taken) / STACKS_AT_A_PERIOD;
    uint64_t period = (uint64_t)FIRST_PERIOD << MIN(doublings, MOST_DOUBLINGS);

    time->left = (int64_t)(period * 3 / 4 + hash_mix(0, spent) % (period / 2));
    if (!are_wanted())
        time->left = INT64_MAX;
    time->granted = spent + (uint64_t)time->left;
}

/* Its own files and a launcher's are folded under names in angle brackets, and get no finding. */
static bool is_of_mpi_itself(const struct stats_node *place)
{
    return place->name[0] == '<' && record_is_system(place);
}

void stacks_sample(struct stats_lane *lane, const struct stats_node *place, unsigned kind,
                   uint64_t amount)
{
    struct call_time *time = &lane->call_time;
    uint64_t spent = spent_by(time);
    bool is_new = !time->granted && spent < FIRST_PERIOD;
    bool is_too_dear = LOAD(work.cost) >
                       ADVANCE + (LOAD(work.charged) + spent - time->charged) / PARTS_OF_THE_TIME;

    if (!are_wanted() || is_new || is_too_dear) {
        grant_period(time);
    } else if (is_of_mpi_itself(place) ||
               try_to_take(lane, place, kind, amount, spent - time->charged)) {
        time->charged = spent;
        grant_period(time);
    }
}

/* What was spent since the level's last call is taken to have been within this one. */
void stacks_charge_library(const struct stats_update *update, enum library_level level,
                           uint64_t start, uint64_t end)
{
    struct call_time *time = &update->lane->call_time;
    uint64_t inner = spent_by(time) - time->at_library_call[level];

    if (end > start + inner)
        stacks_charge(update, CALL_LIBRARY, 0, end - start - inner);
    time->at_library_call[level] = spent_by(time);
}

void stacks_note_mapping(struct stats_node *record, uint64_t stamp, size_t size)
{
    struct stats_update update;

    if (!are_wanted() || size < LARGE_MAPPING || LOAD(work.mappings) >= MOST_MAPPINGS ||
        !record_update_begin(&update, record, stamp))
        return;

    try_to_take(update.lane, record, CALL_MAP, 0, 0);
    __atomic_fetch_add(&work.mappings, 1, __ATOMIC_RELAXED);
    record_update_end(&update);
}
