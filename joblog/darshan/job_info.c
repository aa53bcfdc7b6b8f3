#include "joblog/darshan/job_info.h"

#include "base/clock.h"

/* A copy of the next `room` bytes that ends at their first NUL, if they have one. */
static char *take_text(struct cursor *in, size_t room, struct arena *memory)
{
    const char *text = cursor_take(in, room);

    return text ? arena_copy_text(memory, text, strnlen(text, room)) : NULL;
}

static bool split_metadata(char *lines, struct arena *memory, struct job_key **last)
{
    while (lines) {
        char *value = strsep(&lines, "\n");
        const char *key = strsep(&value, "=");

        if (!value)
            continue;

        *last = arena_allocate(memory, sizeof **last);
        if (!*last)
            return false;

        **last = (struct job_key){.key = key, .value = value};
        last = &(*last)->next;
    }
    return true;
}

/* After those of equal length, so that they keep their order. */
static void insert_mount(struct job_mount **link, struct job_mount *mount)
{
    while (*link && (*link)->path_length >= mount->path_length)
        link = &(*link)->next;

    mount->next = *link;
    *link = mount;
}

static bool split_mounts(char *lines, struct arena *memory, struct job_mount **mounts)
{
    while (lines) {
        char *rest = NULL;
        const char *type = strtok_r(strsep(&lines, "\n"), " \t", &rest);
        const char *path = type ? strtok_r(NULL, " \t", &rest) : NULL;

        if (!path)
            continue;

        struct job_mount *mount = arena_allocate(memory, sizeof *mount);
        if (!mount)
            return false;

        *mount = (struct job_mount){.path = path, .type = type, .path_length = strlen(path)};
        insert_mount(mounts, mount);
    }
    return true;
}

ucs_status_t job_info_decode(struct cursor *in, bool in_whole_seconds, struct arena *memory,
                             struct job_info *job)
{
    *job = (struct job_info){.in_whole_seconds = in_whole_seconds};
    job->uid = (int64_t)cursor_u64(in);
    job->start_seconds = (int64_t)cursor_u64(in);
    job->start_nanoseconds = in_whole_seconds ? 0 : (int64_t)cursor_u64(in);
    job->end_seconds = (int64_t)cursor_u64(in);
    job->end_nanoseconds = in_whole_seconds ? 0 : (int64_t)cursor_u64(in);
    job->ranks = (int64_t)cursor_u64(in);
    job->id = (int64_t)cursor_u64(in);

    char *metadata = take_text(in, JOB_METADATA_ROOM, memory);
    char *lines = take_text(in, in->left, memory);

    if (in->overrun)
        return UCS_ERR_MESSAGE_TRUNCATED;
    if (!metadata || !lines)
        return UCS_ERR_NO_MEMORY;

    job->command = strsep(&lines, "\n");
    if (!split_metadata(metadata, memory, &job->metadata) ||
        !split_mounts(lines, memory, &job->mounts))
        return UCS_ERR_NO_MEMORY;
    return UCS_OK;
}

uint64_t job_info_start_unix_ns(const struct job_info *job)
{
    return (uint64_t)job->start_seconds * NS_PER_SECOND + (uint64_t)job->start_nanoseconds;
}

double job_info_seconds_at(const struct job_info *job, uint64_t unix_ns)
{
    return (double)(int64_t)(unix_ns - job_info_start_unix_ns(job)) / NS_PER_SECOND;
}

double job_info_run_seconds(const struct job_info *job)
{
    if (job->end_seconds == 0)
        return 0;
    return (double)job->end_seconds - (double)job->start_seconds + job->in_whole_seconds +
           ((double)job->end_nanoseconds - (double)job->start_nanoseconds) / NS_PER_SECOND;
}

const char *job_info_value(const struct job_info *job, const char *key)
{
    for (const struct job_key *held = job->metadata; held; held = held->next)
        if (strcmp(held->key, key) == 0)
            return held->value;
    return NULL;
}

struct job_labels job_info_labels(const struct job_info *job)
{
    struct job_labels labels = {0};

    for (int label = 0; label < JOB_LABELS; label++) {
        const char *text = job_info_value(job, job_label_keys[label]);

        job_labels_set(&labels, label, text ? text : "");
    }
    return labels;
}

void job_info_narrow_labels(const struct job_info *job, struct job_labels *labels)
{
    const struct job_labels own = job_info_labels(job);

    for (int label = 0; label < JOB_LABELS; label++)
        if (strcmp(labels->texts[label], own.texts[label]) != 0)
            job_labels_set(labels, label, "");
}
