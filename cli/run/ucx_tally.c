#include "cli/run/ucx_tally.h"

#include "base/hash.h"
#include "transport/decode.h"

enum { DEEPEST_NODE = 64, MOST_NODES = 1 << 21 };

/* UCX names a node by an address, which a later node may have too. Such nodes are added up. */
static bool read_dump(struct cursor *in, struct stats_tree *merged)
{
    struct stats_tree dump = {0};
    const char *cause;
    bool is_read = ucx_decode(in, &dump, &cause) == UCS_OK &&
                   !dump_is_deeper_than(dump.root, DEEPEST_NODE) &&
                   stats_tree_root(merged, dump.root->name) &&
                   stats_tree_merge(merged, merged->root, dump.root) == UCS_OK;

    stats_tree_free(&dump);
    return is_read;
}

/* Our own name for a process has the host's name up to its first dot. NULL without memory. */
static struct stats_entry *process_named(struct stats_tree *tree, const char *name)
{
    const char *colon = strrchr(name, ':');
    struct buffer ours = {0};

    buffer_add(&ours, name, colon ? strcspn(name, ".:") : strlen(name));

    struct stats_entry *process = stats_tree_find_or_add(
        tree, stats_tree_root(tree, ""), &stats_root_class, BUFFER_JOIN(&ours, colon ? colon : ""));

    buffer_free(&ours);
    return process;
}

static void replace_children(struct stats_tree *tree, struct stats_entry *into,
                             const struct stats_entry *from)
{
    STATS_EACH_CHILD (child, from) {
        struct stats_entry *twin = stats_tree_twin(tree, into, child);

        if (!twin)
            return;

        memcpy(twin->values, child->values, child->cls->count * sizeof *child->values);
        twin->freed = false;
        replace_children(tree, twin, child);
    }
}

static bool replace(struct stats_tree *tree, const struct stats_tree *dump)
{
    struct stats_entry *process = process_named(tree, dump->root->name);

    if (!process || tree->entries + dump->entries > MOST_NODES)
        return false;

    STATS_EACH_BELOW (entry, process)
        entry->freed = true;
    replace_children(tree, process, dump->root);
    return !tree->failed;
}

/* Serial numbers are times by a clock of the sender's choice, so only one socket's compare. */
static bool is_overtaken(struct ucx_tally *tally, uint64_t source, const char *process,
                         uint64_t serial)
{
    union id_value *latest = id_table_place(&tally->serials, hash_text(source, process));

    if (!latest)
        return false;

    latest->number = MAX(latest->number, serial);
    return serial < latest->number;
}

bool ucx_tally_add(struct ucx_tally *tally, uint64_t source, const struct fragment *last,
                   const char *whole)
{
    struct cursor in = cursor_over(whole, last->total);
    struct stats_tree used = {0};
    struct stats_tree freed = {0};
    bool is_taken =
        read_dump(&in, &used) && (in.left == 0 || read_dump(&in, &freed)) && in.left == 0;

    if (is_taken && !is_overtaken(tally, source, used.root->name, last->serial))
        is_taken = replace(&tally->used, &used) && (!freed.root || replace(&tally->freed, &freed));

    stats_tree_free(&used);
    stats_tree_free(&freed);
    return is_taken;
}

/* A node that was in use earlier is the freed one of its name, whose values are the later. One that
 * is still in use is another. */
static void add_freed_children(struct stats_tree *tree, struct stats_entry *into,
                               const struct stats_entry *from)
{
    STATS_EACH_CHILD (child, from) {
        size_t entries = tree->entries;
        struct stats_entry *twin = stats_tree_twin(tree, into, child);

        if (!twin)
            return;

        twin->freed |= tree->entries > entries;
        if (twin->freed)
            memset(twin->values, 0, twin->cls->count * sizeof *twin->values);
        stats_merge(twin->cls, twin->values, child->values);
        add_freed_children(tree, twin, child);
    }
}

struct stats_tree *ucx_tally_close(struct ucx_tally *tally)
{
    if (tally->freed.root)
        STATS_EACH_CHILD (process, tally->freed.root)
            add_freed_children(&tally->used, process_named(&tally->used, process->name), process);

    stats_tree_free(&tally->freed);
    return &tally->used;
}

void ucx_tally_free(struct ucx_tally *tally)
{
    stats_tree_free(&tally->used);
    stats_tree_free(&tally->freed);
    id_table_free(&tally->serials);
}
