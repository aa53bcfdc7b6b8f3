#include "transport/digest.h"

#include "base/digits.h"
#include "config/quantity.h"
#include "stats/filter.h"
#include "stats/missing.h"
#include "transport/draft.h"
#include "transport/live_phases.h"

#include <errno.h>

/* A digest may look at one node for each NS_PER_NODE since the one before, within these bounds. */
enum { NS_PER_NODE = 60000, FEWEST_NODES = 256, MOST_NODES = 16384 };

enum { LONGEST_COMMAND = 160 };

/* About what these take when they are encoded, beside their names. */
enum { ENTRY_BYTES = 4, VALUE_BYTES = 3, COUNTER_BYTES = 6 };

/* How many nodes the search for a program's own may meet. */
enum { OWN_SEARCH = 256, DEEPEST_OWN = 16 };

/* What the filter leaves of a class of files, own nodes or phases. */
struct narrowing {
    struct class_note note;
    const struct stats_class *terse; /* NULL until its names are paid for */
    uint64_t is_kept[];
};

static struct narrowing *add_narrowing(struct draft *draft, const struct stats_class *key,
                                       uint32_t count)
{
    struct narrowing *narrowing = class_notes_add(
        &draft->narrowings, key, sizeof *narrowing + count * sizeof *narrowing->is_kept);

    draft->tree->failed |= !narrowing;
    return narrowing;
}

static void add_sums(struct draft *draft, const struct stats_class *heading,
                     const struct stats_class *cls, const uint64_t *row)
{
    const struct stats_class *terse = draft_terse_class(draft, cls, row);
    struct stats_entry *entry =
        terse && terse->count
            ? stats_tree_add(draft->tree, draft_section(draft, heading, ""), terse, "")
            : NULL;

    draft_fill(entry, row, row);
}

static void sum_system_files(struct digest *digest, const struct reader_class *known, uint64_t *row)
{
    struct reader *reader = &digest->reader;
    const struct stats_node *node = reader_node_at(reader, digest->system);
    spool_ref ref = node ? FOLLOW(node->first_child) : 0;

    for (size_t i = 0; i < READER_LONGEST_LIST && (node = reader_node_at(reader, ref)); i++) {
        if (node->cls == known->ref && !(LOAD(node->flags) & NODE_UNSUMMED))
            reader_merge_node(reader, node, known->cls, row);
        ref = FOLLOW(node->next);
    }
}

/* The totals are read first, so a call that falls in between makes the difference too low and
 * never too high. `kept` then holds it at its earlier value. */
static void add_class_totals(struct draft *draft, const struct reader_class *known)
{
    const struct stats_class *cls = known->cls;
    uint64_t *all = stats_tree_allocate(draft->tree, cls->count * sizeof *all);
    uint64_t *of_system = stats_tree_allocate(draft->tree, cls->count * sizeof *of_system);

    if (!all || !of_system)
        return;

    reader_totals(&draft->digest->reader, known, all);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    sum_system_files(draft->digest, known, of_system);

    for (uint32_t i = 0; i < cls->count; i++) {
        if (all[i] && !draft_selects(draft, cls, i))
            all[i] = 0;

        uint64_t system = all[i] ? of_system[i] : 0;
        uint64_t rest = all[i] > system ? all[i] - system : 0;

        if ((cls->flags & STATS_IN_TICKS) && cls->counters[i].unit == STATS_DURATION) {
            system = clock_ticks_to_ns(system, draft->ns_per_tick);
            rest = clock_ticks_to_ns(rest, draft->ns_per_tick);
        }
        of_system[i] = system;
        if (rest > known->kept[i] || (cls->flags & STATS_FOREIGN))
            known->kept[i] = rest;
    }

    add_sums(draft, &live_totals_class, cls, known->kept);
    add_sums(draft, &system_class, cls, of_system);
}

static void add_totals(struct draft *draft)
{
    struct reader *reader = &draft->digest->reader;
    const struct spool_header *header = (const struct spool_header *)reader->view.base;
    const uint64_t missed[MISSING_COUNTERS_COUNT] = {[MISSING_CALLS] = LOAD(header->missed_calls)};

    draft_section(draft, &live_totals_class, "");
    reader_learn_classes(reader);
    for (const struct reader_class *known = reader->classes; known; known = known->next)
        if (known->cls && !(known->cls->flags & STATS_NO_TOTALS))
            add_class_totals(draft, known);
    add_sums(draft, &live_totals_class, &stats_missing_class, missed);
}

static size_t row_bytes(const struct stats_class *cls)
{
    return ENTRY_BYTES + (size_t)cls->count * VALUE_BYTES;
}

static bool spend(size_t *budget, size_t bytes)
{
    if (bytes > *budget)
        return false;

    *budget -= bytes;
    return true;
}

/* A file's counter goes by its own name, and by those of its layer's counters with its role. */
static bool is_selected_in_layer(struct draft *draft, const struct stats_class *layer,
                                 const struct stats_counter *counter)
{
    const struct text_list *filter = &draft->wishes->filter;
    size_t own =
        stats_filter_last_match(filter, live_file_class.name, counter->name, &draft->scratch);
    bool is_in_layer = false;

    for (uint32_t i = 0; i < layer->count; i++) {
        uint64_t totals[TOTALLED_ROLES] = {0};

        roles_add(totals, &layer->counters[i], 1);
        if (!totals[counter->role])
            continue;

        size_t match =
            stats_filter_last_match(filter, layer->name, layer->counters[i].name, &draft->scratch);

        if (stats_filter_match_selects(filter, MAX(own, match)))
            return true;
        is_in_layer = true;
    }
    return !is_in_layer && stats_filter_match_selects(filter, own);
}

/* Without a filter, the files of all layers share one class. */
static const struct narrowing *narrow_files(struct draft *draft, const char *layer_name)
{
    const struct stats_class *layer =
        stats_filter_is_open(&draft->wishes->filter) ? NULL : draft->wishes->find_class(layer_name);

    if (!layer)
        layer = &live_file_class;

    struct narrowing *narrowing = class_notes_find(&draft->narrowings, layer);

    if (narrowing || !(narrowing = add_narrowing(draft, layer, live_file_class.count)))
        return narrowing;

    for (uint32_t i = 0; i < live_file_class.count; i++)
        narrowing->is_kept[i] = is_selected_in_layer(draft, layer, &live_file_class.counters[i]);
    narrowing->terse = draft_terse_class(draft, &live_file_class, narrowing->is_kept);
    return narrowing;
}

/* A name that is too long for what is left must not keep the others out. */
static void add_files(struct draft *draft, size_t budget)
{
    struct busy_file file;

    for (size_t place = 0; busy_files_get(&draft->digest->busy, place, &file); place++) {
        const struct narrowing *narrowing = narrow_files(draft, file.layer);
        const struct stats_class *cls = narrowing ? narrowing->terse : NULL;
        size_t length = file.node->name_length;

        if (!cls || !cls->count || !spend(&budget, length + row_bytes(cls)))
            continue;

        struct stats_entry *layer = draft_section(draft, &live_layer_class, file.layer);

        draft_fill(stats_tree_add_span(draft->tree, layer, cls, file.node->name, length),
                   narrowing->is_kept, file.row);
    }
}

/* NULL if there is no room for the names of a class of the program's own. */
static const struct narrowing *narrow_own(struct draft *draft, const struct stats_class *cls)
{
    struct narrowing *narrowing = class_notes_find(&draft->narrowings, cls);
    size_t bytes = strlen(cls->name) + ENTRY_BYTES;

    if (!narrowing && (narrowing = add_narrowing(draft, cls, cls->count))) {
        for (uint32_t i = 0; i < cls->count; i++)
            if ((narrowing->is_kept[i] = draft_selects(draft, cls, i)))
                bytes += strlen(cls->counters[i].name) + COUNTER_BYTES;
        if (spend(&draft->own_bytes, bytes))
            narrowing->terse = draft_terse_class(draft, cls, narrowing->is_kept);
    }
    return narrowing && narrowing->terse ? narrowing : NULL;
}

/* `before` was the last child of its parent until it was added. */
static void take_back(struct stats_entry *entry, struct stats_entry *before)
{
    *(before ? &before->next : &entry->parent->first_child) = NULL;
    entry->parent->last_child = before;
}

/* A node that the filter has emptied stays only for the sake of those under it. */
static void add_own_children(struct draft *draft, const struct stats_node *node,
                             struct stats_entry *parent, unsigned depth)
{
    struct reader *reader = &draft->digest->reader;

    for (node = reader_node_at(reader, FOLLOW(node->first_child));
         node && draft->own_steps++ < OWN_SEARCH;
         node = reader_node_at(reader, FOLLOW(node->next))) {
        const struct stats_class *stored = reader_class_at(reader, node->cls);
        size_t length = node->name_length;

        if (!stored || !(stored->flags & STATS_FOREIGN) || (LOAD(node->flags) & NODE_FREED))
            continue;

        const struct narrowing *narrowing = narrow_own(draft, stored);
        size_t bytes = narrowing ? length + row_bytes(narrowing->terse) : 0;

        if (!narrowing || !spend(&draft->own_bytes, bytes))
            continue;

        struct stats_entry *above = parent ? parent : draft_section(draft, &live_own_class, "");
        struct stats_entry *before = above ? above->last_child : NULL;
        struct stats_entry *entry =
            stats_tree_add_span(draft->tree, above, narrowing->terse, node->name, length);
        uint64_t *row = (uint64_t *)buffer_reserve(&draft->row, stored->count * sizeof *row);

        if (!entry || !row)
            return;

        memset(row, 0, stored->count * sizeof *row);
        reader_merge_node(reader, node, stored, row);
        draft_fill(entry, narrowing->is_kept, row);
        if (depth < DEEPEST_OWN)
            add_own_children(draft, node, entry, depth + 1);

        if (stored->count && !entry->cls->count && !entry->first_child) {
            take_back(entry, before);
            draft->own_bytes += bytes;
        }
    }
}

/* A node as an entry outside the tree; NULL if there is none. */
static const struct stats_entry *read_node(struct draft *draft, spool_ref ref)
{
    struct reader *reader = &draft->digest->reader;
    const struct stats_node *node = reader_node_at(reader, ref);
    const struct stats_class *cls = node ? reader_class_at(reader, node->cls) : NULL;
    struct stats_entry *entry =
        cls ? stats_tree_allocate(draft->tree, sizeof *entry + cls->count * sizeof *entry->values)
            : NULL;

    if (entry) {
        entry->cls = cls;
        reader_merge_node(reader, node, cls, entry->values);
    }
    return entry;
}

/* A phase that was open when its program ended lasted at least until that was last seen. */
static void copy_phases(struct draft *draft, const struct narrowing *narrowing,
                        const struct stats_entry *from, struct stats_entry *into)
{
    STATS_EACH_CHILD (phase, from) {
        struct stats_entry *copy = stats_tree_add(draft->tree, into, narrowing->terse, phase->name);
        uint64_t row[PHASE_COUNTERS_COUNT];

        for (uint32_t i = 0; i < PHASE_COUNTERS_COUNT; i++)
            row[i] = stats_entry_value(phase, &phase_class, i);
        if (row[PHASE_OPEN_SINCE] && draft->digest->alive_unix_ns > row[PHASE_OPEN_SINCE])
            row[PHASE_TIME] += draft->digest->alive_unix_ns - row[PHASE_OPEN_SINCE];

        draft_fill(copy, narrowing->is_kept, row);
        copy_phases(draft, narrowing, phase, copy);
    }
}

static const struct narrowing *narrow_phases(struct draft *draft)
{
    static const uint32_t sent[] = {PHASE_COUNT, PHASE_TIME, PHASE_OPEN, PHASE_BYTES_READ,
                                    PHASE_BYTES_WRITTEN};
    struct narrowing *narrowing = add_narrowing(draft, &phase_class, phase_class.count);

    if (!narrowing)
        return NULL;

    for (size_t i = 0; i < COUNT_OF(sent); i++)
        narrowing->is_kept[sent[i]] = draft_selects(draft, &phase_class, sent[i]);
    narrowing->terse = draft_terse_class(draft, &phase_class, narrowing->is_kept);
    return narrowing->terse && narrowing->terse->count ? narrowing : NULL;
}

static void add_phases(struct draft *draft, const struct spool_view *view)
{
    const struct spool_header *header = (const struct spool_header *)view->base;
    const struct narrowing *narrowing = FOLLOW(header->phases) ? narrow_phases(draft) : NULL;
    struct stats_tree all = {0};

    if (!narrowing)
        return;

    uint64_t current =
        stats_entry_value(read_node(draft, LOAD(header->phase)), &phase_class, PHASE_NUMBER);

    draft->tree->failed |= phases_read(view, &all) == UCS_ERR_NO_MEMORY;

    struct stats_entry *top = all.root ? draft_section(draft, &live_phases_class, "") : NULL;

    if (top) {
        top->values[PHASES_LEFT_OUT] = live_phases_choose(
            all.root, current, draft->wishes->phase_bytes, row_bytes(narrowing->terse));
        copy_phases(draft, narrowing, all.root, top);
    }
    stats_tree_free(&all);
}

static size_t allowance_at(const struct digest *digest, uint64_t steady_ns)
{
    uint64_t nodes = (steady_ns - digest->steady_ns) / NS_PER_NODE;

    return MIN(MAX(nodes, FEWEST_NODES), MOST_NODES);
}

static bool is_class(const struct stats_class *stored, const struct stats_class *cls)
{
    return stored && !(stored->flags & STATS_FOREIGN) && strcmp(stored->name, cls->name) == 0;
}

/* Finds the mounts and a few other nodes among the root's children, going on where the last digest
 * stopped. A program's own nodes hang there too, so there may be many, and they may go away. */
static void search_root(struct digest *digest, spool_ref root, size_t allowance)
{
    struct reader *reader = &digest->reader;
    const struct stats_node *node = reader_node_at(reader, digest->next_child);
    spool_ref ref = node && LOAD(node->parent) == root
                        ? digest->next_child
                        : FOLLOW(reader_node_at(reader, root)->first_child);

    for (; allowance > 0 && (node = reader_node_at(reader, ref)); allowance--) {
        const struct stats_class *stored = reader_class_at(reader, node->cls);

        if (is_class(stored, &mount_class))
            busy_files_add_mount(&digest->busy, ref);
        else if (is_class(stored, &process_class))
            digest->process = ref;
        else if (is_class(stored, &rank_class))
            digest->rank = ref;
        else if (is_class(stored, &system_class))
            digest->system = ref;
        ref = FOLLOW(node->next);
    }
    digest->next_child = ref;
}

static void identify(struct draft *draft, const char *host_and_pid, uint64_t pid)
{
    struct identity *identity = &draft->digest->identity;
    const struct stats_entry *rank = read_node(draft, draft->digest->rank);
    uint64_t key = stats_entry_value(rank, &rank_class, RANK_JOB_KEY);
    char digits[LONGEST_JOB_NAME + 1] = "";

    if (!identity->is_known)
        identity_learn_of(identity, pid);
    if (!*identity->job)
        identity_name_job(identity, "", host_and_pid);
    if (!key)
        return;

    identity->rank = (int32_t)stats_entry_value(rank, &rank_class, RANK_NUMBER);
    if (identity->awaits_key) {
        put_digits(digits, key, 10);
        identity_name_job(identity, "mpi-", digits);
    }
}

static struct stats_entry *add_sender(struct draft *draft, struct stats_entry *host, bool is_self)
{
    const struct stats_node *process =
        reader_node_at(&draft->digest->reader, draft->digest->process);
    const char *command = process ? process->name : is_self ? program_invocation_name : "";
    size_t length = process ? process->name_length : strlen(command);

    return draft_add(draft, host, &live_sender_class, command, MIN(length, LONGEST_COMMAND));
}

/* The root is named HOST:PID. */
static void add_frame(struct draft *draft, const struct stats_node *root, bool is_self)
{
    static const struct stats_class bare_job = {.name = "job", .flags = STATS_NAMED_BY_TEXT};
    const struct identity *identity = &draft->digest->identity;
    struct stats_entry *top =
        draft_add(draft, NULL, &stats_root_class, root->name, root->name_length);
    const char *colon = top ? strrchr(top->name, ':') : NULL;
    uint64_t pid = 0;

    if (!colon || !quantity_whole(span_of(colon + 1), INT32_MAX, &pid))
        return;

    identify(draft, top->name, pid);

    struct stats_entry *job =
        draft_add(draft, top, &bare_job, identity->job, strlen(identity->job));
    struct stats_entry *host =
        draft_add(draft, job, &live_host_class, top->name, (size_t)(colon - top->name));

    draft->sender = add_sender(draft, host, is_self);
    if (draft->sender) {
        draft->sender->values[SENDER_PID] = pid;
        draft->sender->values[SENDER_RANK] = (uint64_t)(int64_t)identity->rank;
    }
}

ucs_status_t digest_take(struct digest *digest, const struct spool_view *view,
                         const struct digest_wishes *wishes, struct stats_tree *tree)
{
    const struct spool_header *header = (const struct spool_header *)view->base;
    struct clock_reading origin = header->origin;
    struct clock_reading now = clock_read(header->counts_cycles);
    struct draft draft = {.digest = digest,
                          .tree = tree,
                          .ns_per_tick = clock_tick_length(origin, now),
                          .wishes = wishes,
                          .own_bytes = wishes->own_bytes};
    size_t allowance = allowance_at(digest, now.steady_ns);
    bool is_last = wishes->is_last || !view->alive;
    spool_ref root_ref = header->root;

    digest->reader.view = *view;
    digest->reader.memory = &digest->memory;
    digest->reader.status = UCS_OK;
    digest->busy.reader = &digest->reader;
    digest->busy.find_class = wishes->find_class;

    const struct stats_node *root = reader_node_at(&digest->reader, root_ref);
    if (!root)
        return UCS_ERR_INVALID_PARAM;

    /* The first and the last search it all, to be sure of the system's share. */
    if (is_last)
        digest->next_child = 0;
    search_root(digest, root_ref,
                is_last || !digest->steady_ns ? view->size / sizeof *root : allowance);
    busy_files_round(&digest->busy, allowance);
    digest->steady_ns = now.steady_ns;
    if (view->alive)
        digest->alive_unix_ns = now.unix_ns;

    add_frame(&draft, root, !view->mapped);
    if (!draft.sender)
        return tree->failed ? UCS_ERR_NO_MEMORY : UCS_ERR_INVALID_PARAM;

    draft.sender->values[SENDER_STATE] = is_last ? LIVE_FINISHED : LIVE_RUNNING;
    draft.sender->values[SENDER_START] = origin.unix_ns;
    draft.sender->values[SENDER_TIME] = tree->unix_ns = now.unix_ns;
    draft.sender->values[SENDER_INTERVAL] = wishes->interval_ns;
    draft.sender->values[SENDER_STALL] = LOAD(header->stall_ns);

    live_add_labels(tree, draft.sender, &digest->identity.labels);
    add_totals(&draft);
    draft_add_loads(&draft);
    add_files(&draft, wishes->file_bytes);
    add_own_children(&draft, root, NULL, 1);
    add_phases(&draft, view);
    if (!stats_filter_is_open(&wishes->filter))
        draft_section(&draft, &live_filtered_class, "");

    tree->failed |= draft.scratch.failed || draft.row.failed;
    buffer_free(&draft.row);
    buffer_free(&draft.scratch);
    arena_free(&draft.narrowings.memory);

    /* Damage below the root costs only the part that it hides. */
    return tree->failed || digest->reader.status == UCS_ERR_NO_MEMORY ? UCS_ERR_NO_MEMORY : UCS_OK;
}

struct stats_entry *digest_sender(const struct stats_tree *tree)
{
    const struct stats_entry *job = stats_entry_child(tree->root, &live_job_class);
    const struct stats_entry *host = job ? stats_entry_child(job, &live_host_class) : NULL;

    return host ? stats_entry_child(host, &live_sender_class) : NULL;
}

void digest_free(struct digest *digest)
{
    busy_files_free(&digest->busy);
    buffer_free(&digest->reader.row);
    arena_free(&digest->memory);
    *digest = (struct digest){.identity = digest->identity};
}
