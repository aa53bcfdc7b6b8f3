#include "transport/digest.h"

#include "base/digits.h"
#include "config/quantity.h"
#include "transport/digest_rows.h"

#include <errno.h>

/* A digest may look at one node for each NS_PER_NODE since the one before, within these bounds. */
enum { NS_PER_NODE = 60000, FEWEST_NODES = 256, MOST_NODES = 16384 };

enum { LONGEST_COMMAND = 160 };

static size_t allowance_at(const struct digest *digest, uint64_t steady_ns)
{
    uint64_t nodes = (steady_ns - digest->steady_ns) / NS_PER_NODE;

    return nodes < FEWEST_NODES ? FEWEST_NODES : nodes > MOST_NODES ? MOST_NODES : nodes;
}

static bool is_class(const struct peek_class *known, const struct stats_class *cls)
{
    return known && !(known->cls->flags & STATS_FOREIGN) &&
           strcmp(known->cls->name, cls->name) == 0;
}

/* A program's own nodes hang there too, so there may be many, and they may be taken away. */
static void search_root(struct digest *digest, spool_ref root, size_t allowance)
{
    const struct peek *peek = &digest->peek;
    const struct stats_node *node = peek_node(peek, digest->next_child);
    spool_ref ref = node && LOAD(node->parent) == root ? digest->next_child
                                                       : FOLLOW(peek_node(peek, root)->first_child);

    for (; allowance > 0 && (node = peek_node(peek, ref)); allowance--) {
        const struct peek_class *known = peek_class_of(peek, node);

        if (is_class(known, &mount_class))
            busy_files_add_mount(&digest->busy, ref);
        else if (is_class(known, &process_class))
            digest->process = ref;
        else if (is_class(known, &rank_class))
            digest->rank = ref;
        else if (is_class(known, &system_class))
            digest->system = ref;
        ref = FOLLOW(node->next);
    }
    digest->next_child = ref;
}

static uint64_t rank_value(const struct digest *digest, uint32_t counter)
{
    const struct stats_node *node = peek_node(&digest->peek, digest->rank);
    const struct peek_class *known = node ? peek_class_of(&digest->peek, node) : NULL;
    int found = known ? stats_class_find(known->cls, rank_class.counters[counter].name) : -1;
    uint32_t index = (uint32_t)found;
    uint64_t value = 0;

    if (found >= 0)
        peek_merge(&digest->peek, node, known->cls, &index, 1, &value);
    return value;
}

static void identify(struct digest *digest, const char *host_and_pid, uint64_t pid)
{
    struct identity *identity = &digest->identity;
    uint64_t key = rank_value(digest, RANK_JOB_KEY);
    char digits[DECIMAL_ROOM + 1] = "";

    if (!identity->is_known)
        identity_learn_of(identity, (int64_t)pid);
    if (!*identity->job)
        identity_name_job(identity, "", host_and_pid);
    if (!key)
        return;

    identity->rank = (int32_t)rank_value(digest, RANK_NUMBER);
    if (identity->awaits_key) {
        put_digits(digits, key, 10);
        identity_name_job(identity, "mpi-", digits);
    }
}

static struct stats_entry *add_sender(struct draft *draft, struct stats_entry *host, bool is_self)
{
    const struct stats_node *process = peek_node(&draft->digest->peek, draft->digest->process);
    const char *command = process ? process->name : is_self ? program_invocation_name : "";
    size_t length = process ? process->name_length : strlen(command);

    return draft_add(draft, host, &live_sender_class, command,
                     length < LONGEST_COMMAND ? length : LONGEST_COMMAND);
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

    identify(draft->digest, top->name, pid);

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
    struct draft draft = {
        .digest = digest, .tree = tree, .ns_per_tick = clock_tick_length(origin, now)};
    size_t allowance = allowance_at(digest, now.steady_ns);
    bool is_last = wishes->is_last || !view->alive;
    spool_ref root_ref = header->root;

    if (!peek_refresh(&digest->peek, view))
        return UCS_ERR_NO_MEMORY;

    const struct stats_node *root = peek_node(&digest->peek, root_ref);
    if (!root)
        return UCS_ERR_INVALID_PARAM;

    /* The first and the last search it all, to be sure of the system's share. */
    if (is_last)
        digest->next_child = 0;
    search_root(digest, root_ref,
                is_last || !digest->steady_ns ? view->size / sizeof *root : allowance);
    busy_files_round(&digest->busy, &digest->peek, allowance);
    digest->steady_ns = now.steady_ns;

    add_frame(&draft, root, !view->mapped);
    if (!draft.sender)
        return draft.failed ? UCS_ERR_NO_MEMORY : UCS_ERR_INVALID_PARAM;

    draft.sender->values[SENDER_STATE] = is_last ? LIVE_FINISHED : LIVE_RUNNING;
    draft.sender->values[SENDER_START] = origin.unix_ns;
    draft.sender->values[SENDER_TIME] = tree->unix_ns = now.unix_ns;
    draft.sender->values[SENDER_INTERVAL] = wishes->interval_ns;

    draft_add_totals(&draft);
    draft_add_files(&draft, wishes->file_bytes);
    draft_add_own_nodes(&draft, root, wishes->own_bytes);
    return draft.failed ? UCS_ERR_NO_MEMORY : UCS_OK;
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
    arena_free(&digest->peek.memory);
    *digest = (struct digest){.identity = digest->identity};
}
