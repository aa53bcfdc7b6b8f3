#include "cli/collect/message.h"

#include "base/escape.h"
#include "config/quantity.h"
#include "transport/decode.h"
#include "transport/digest.h"

static void add_totals(struct message *message, enum scope scope, const struct stats_entry *top)
{
    if (!top)
        return;

    STATS_EACH_BELOW (entry, top) {
        for (uint32_t i = 0; i < entry->cls->count; i++) {
            if (!entry->values[i] || entry->cls->counters[i].merge != STATS_SUM)
                continue;

            int series = series_number(scope, entry->cls, i);
            union id_value *sum =
                series < 0 ? NULL : id_table_place(&message->totals, (uint64_t)series);

            if (sum)
                sum->number += entry->values[i];
            else
                message->refused_totals++;
        }
    }
}

/* Roots of both formats are named HOST:PID. */
static bool read_process(struct message *message, const char *name)
{
    const char *colon = strrchr(name, ':');

    if (!colon || colon - name > LONGEST_HOST)
        return false;

    *(char *)mempcpy(message->host, name, (size_t)(colon - name)) = '\0';
    return quantity_whole(span_of(colon + 1), INT32_MAX, &message->pid);
}

static bool read_job(struct message *message, const char *name)
{
    return *escaped_line(&message->job, name) && message->job.size <= LONGEST_ESCAPED_JOB;
}

/* Two texts may be escaped alike, and must then be one label set. */
static const char *label_of(struct message *message, const char *text)
{
    char cut[LIVE_LONGEST_MOUNT + 1];

    *(char *)mempcpy(cut, text, strnlen(text, LIVE_LONGEST_MOUNT)) = '\0';

    const char *label =
        arena_copy_string(&message->tree.memory, escaped_line(&message->scratch, cut));

    return label && *label ? label : LIVE_UNKNOWN;
}

/* NULL if there are too many. */
static struct message_mount *mount_named(struct message *message, const char *name)
{
    BUFFER_EACH (struct message_mount, mount, &message->mounts)
        if (strcmp(mount->name, name) == 0)
            return mount;

    size_t count = BUFFER_COUNT(struct message_mount, &message->mounts);

    if (count > LIVE_MOST_MOUNTS)
        return NULL;

    buffer_add(&message->mounts, &(struct message_mount){.name = name},
               sizeof(struct message_mount));
    return message->mounts.failed ? NULL : (struct message_mount *)message->mounts.bytes + count;
}

static void add_durations(uint64_t *values, const struct stats_entry *durations)
{
    uint64_t calls = 0;

    for (uint32_t i = 0; i <= OVER_10_S; i++) {
        calls = sum_or_most(calls, stats_entry_value(durations, &live_durations_class, i));
        values[i] = sum_or_most(values[i], calls);
    }
    values[TOOK_ABOUT] += stats_entry_value(durations, &live_durations_class, TOOK_ABOUT);
}

static void add_load(void *context, const struct live_load *load)
{
    struct message *message = context;
    struct message_mount *mount = mount_named(message, label_of(message, load->mount));

    message->refused_totals += !mount;
    for (uint32_t i = 0; mount && i < LIVE_LOAD_COUNTERS_COUNT; i++)
        mount->values[i] += load->values[i];
    if (!mount || !load->entry)
        return;

    STATS_EACH_CHILD (child, load->entry)
        for (enum live_kind kind = 0; kind < LIVE_KINDS; kind++)
            if (strcmp(child->name, live_kind_words[kind]) == 0)
                add_durations(&mount->values[durations_at(kind)], child);
}

static void read_loads(struct message *message, const struct stats_entry *sender)
{
    char app[LONGEST_JOB_LABEL + 1];

    live_read_labels(sender, &message->labels);
    live_name_app(app, sender->name);
    message->user = label_of(message, message->labels.texts[LABEL_USER]);
    message->app = label_of(message, app);
    message->escaped_host = label_of(message, message->host);
    message->stall_ns = stats_entry_value(sender, &live_sender_class, SENDER_STALL);
    live_each_load(sender, add_load, message);
}

static bool read_digest(struct message *message, const struct stats_tree *tree)
{
    const struct stats_entry *sender = digest_sender(tree);

    if (!sender || !read_job(message, sender->parent->parent->name))
        return false;

    message->start_ns = stats_entry_value(sender, &live_sender_class, SENDER_START);
    message->interval_ns = stats_entry_value(sender, &live_sender_class, SENDER_INTERVAL);
    message->is_last = stats_entry_value(sender, &live_sender_class, SENDER_STATE) == LIVE_FINISHED;
    message->rank = (int64_t)stats_entry_value(sender, &live_sender_class, SENDER_RANK);
    add_totals(message, SCOPE_TOTALS, stats_entry_child(sender, &live_totals_class));
    add_totals(message, SCOPE_SYSTEM, stats_entry_child(sender, &system_class));
    read_loads(message, sender);
    return message->start_ns != 0;
}

static unsigned read_tree(struct message *message, struct stats_tree *tree)
{
    struct cursor in = cursor_over(message->bytes, message->size);
    const char *cause;
    ucs_status_t status = message->format == FORMAT_UCX ? ucx_decode(&in, tree, &cause)
                                                        : binary_decode(&in, tree, &cause);

    if (status == UCS_ERR_EXCEEDS_LIMIT ||
        (status == UCS_OK && dump_is_deeper_than(tree->root, DEEPEST_MESSAGE)))
        return REFUSED_DEEP;
    if (status != UCS_OK || in.left > 0 || !read_process(message, tree->root->name))
        return REFUSED_CORRUPT;
    if (message->format == FORMAT_OURS)
        return read_digest(message, tree) ? ACCEPTED : REFUSED_CORRUPT;

    add_totals(message, SCOPE_UCX, tree->root);
    return read_job(message, tree->root->name) ? ACCEPTED : REFUSED_CORRUPT;
}

unsigned message_read(struct message *message, const struct fragment *last, const char *whole)
{
    stats_tree_free(&message->tree);
    message->mounts.size = 0;
    id_table_clear(&message->totals);
    *message = (struct message){.format = last->encoding == ENCODING_UCX ? FORMAT_UCX : FORMAT_OURS,
                                .serial = last->serial,
                                .bytes = whole,
                                .size = last->total,
                                .job = message->job,
                                .rank = -1,
                                .totals = message->totals,
                                .mounts = message->mounts,
                                .scratch = message->scratch};
    return read_tree(message, &message->tree);
}

void message_free(struct message *message)
{
    stats_tree_free(&message->tree);
    buffer_free(&message->scratch);
    buffer_free(&message->mounts);
    buffer_free(&message->job);
    id_table_free(&message->totals);
}
