#include "job/spools.h"

#include "bytes/warn.h"
#include "job/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SPOOL_SUFFIX ".spool"
#define NOTE_SUFFIX ".logged"

/* As runtime/runtime.c names spools. */
void spool_file_name(const struct spool_file *file, char name[SPOOL_NAME_ROOM])
{
    snprintf(name, SPOOL_NAME_ROOM, "%d-%020" PRIu64 "%s", file->pid, file->start_ns,
             file->is_note ? NOTE_SUFFIX : SPOOL_SUFFIX);
}

static bool parse_name(const char *name, struct spool_file *file)
{
    char again[SPOOL_NAME_ROOM];
    char *rest;

    *file = (struct spool_file){.pid = (pid_t)strtol(name, &rest, 10)};
    if (*rest == '-')
        file->start_ns = strtoull(rest + 1, &rest, 10);
    file->is_note = strcmp(rest, NOTE_SUFFIX) == 0;

    spool_file_name(file, again);
    return strcmp(name, again) == 0;
}

static int by_start(const void *left, const void *right)
{
    const struct spool_file *a = *(const struct spool_file *const *)left;
    const struct spool_file *b = *(const struct spool_file *const *)right;

    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static int by_pid_and_start(const void *left, const void *right)
{
    const struct spool_file *a = left;
    const struct spool_file *b = right;

    return a->pid != b->pid ? (a->pid > b->pid) - (a->pid < b->pid) : by_start(&a, &b);
}

static int sort_files(struct spool_list *list)
{
    size_t count = list->memory.size / sizeof *list->files;

    list->by_start = (void *)buffer_reserve(&list->memory, count * sizeof(struct spool_file *));
    if (!list->by_start || list->memory.failed)
        return ENOMEM;

    list->files = (struct spool_file *)list->memory.bytes;
    list->count = count;
    qsort(list->files, count, sizeof *list->files, by_pid_and_start);
    for (size_t i = 0; i < count; i++)
        list->by_start[i] = &list->files[i];
    qsort(list->by_start, count, sizeof(struct spool_file *), by_start);
    return 0;
}

int spool_list_open(struct spool_list *list, const char *path)
{
    struct buffer names = {0};

    *list = (struct spool_list){.path = path, .folder = listing_open(AT_FDCWD, path)};

    int error = list->folder < 0 ? -list->folder : listing_read(list->folder, &names);

    EACH_STRING (name, &names) {
        struct spool_file file;

        if (parse_name(name, &file))
            buffer_add(&list->memory, &file, sizeof file);
        else if (strstr(name, SPOOL_SUFFIX))
            WARN(path, "/", name, " is not named as a spool: it is missing from the log");
    }

    buffer_free(&names);
    return error ? error : sort_files(list);
}

void spool_list_close(struct spool_list *list)
{
    listing_close(list->folder);
    buffer_free(&list->memory);
}

struct spool_glance spool_list_glance(const struct spool_list *list, const struct spool_file *file)
{
    char name[SPOOL_NAME_ROOM];
    struct spool_glance glance = {0};
    struct spool_view view;

    spool_file_name(file, name);
    if (spool_view_open(&view, list->folder, name) == UCS_OK)
        glance.parent = ((const struct spool_header *)view.base)->parent_id;
    glance.is_alive = view.alive;
    spool_view_close(&view);
    return glance;
}

static const char *problem_of(ucs_status_t status)
{
    switch (status) {
    case UCS_ERR_NO_ELEM:
        return " is blank: that program is missing from the log";
    case UCS_ERR_UNSUPPORTED:
        return " is damaged, or of another release: that program is missing from the log";
    case UCS_ERR_INVALID_PARAM:
        return " is damaged: the log has what could be read of it";
    default:
        return " can't be read: that program is missing from the log";
    }
}

static bool has_note(const struct spool_list *list, const struct spool_file *file)
{
    return file + 1 < list->files + list->count && file[1].pid == file->pid && file[1].is_note;
}

static bool read_spool(const struct spool_list *list, struct spool_file *file,
                       struct spooled_process *process)
{
    char name[SPOOL_NAME_ROOM];
    struct spool_view view;

    spool_file_name(file, name);

    ucs_status_t status = spool_view_open(&view, list->folder, name);
    bool just_starting = status == UCS_ERR_NO_ELEM && view.alive;

    if (status == UCS_OK) {
        const struct spool_header *header = (const struct spool_header *)view.base;

        if (!process->parent)
            process->parent = header->parent_id;
        status = job_process_add_program(&process->trees, &view,
                                         FOLLOW(header->is_sealed) || has_note(list, file));
    }
    process->is_alive |= view.alive;
    spool_view_close(&view);

    if (status != UCS_OK && status != UCS_ERR_NO_MEMORY && !just_starting && !file->was_reported)
        WARN(list->path, "/", name, problem_of(status));
    file->was_reported = true;
    return status != UCS_ERR_NO_MEMORY;
}

static void read_note(const struct spool_list *list, const struct spool_file *file,
                      struct spooled_process *process)
{
    char name[SPOOL_NAME_ROOM];

    spool_file_name(file, name);
    process->log_path.size = 0;
    listing_load(list->folder, name, &process->log_path);
}

/* Once a program has exited, a later spool with its pid is another process's. */
bool spool_list_read(struct spool_list *list, struct spool_file *first,
                     const struct spool_file *end, struct spooled_process *process)
{
    *process = (struct spooled_process){.first = first, .end = first};
    if (!end)
        end = list->files + list->count;

    for (struct spool_file *file = first; file < end && file->pid == first->pid; file++) {
        if (file->is_note)
            read_note(list, file, process);
        else if (!job_process_may_go_on(&process->trees.whole))
            break;
        else if (!read_spool(list, file, process))
            return false;

        file->follows = file != first;
        process->end = file + 1;
    }
    return !process->log_path.failed;
}

void spooled_process_free(struct spooled_process *process)
{
    job_process_free(&process->trees);
    buffer_free(&process->log_path);
}
