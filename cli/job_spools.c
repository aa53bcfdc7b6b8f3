#include "cli/job_spools.h"

#include "bytes/buffer.h"
#include "cli/command.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* As runtime/runtime.c names them: the pid, and the steady clock when the program started. */
#define SPOOL_SUFFIX ".spool"
#define SPOOL_NAME_FORMAT "%d-%020" PRIu64 SPOOL_SUFFIX

enum { SPOOL_NAME_ROOM = 48 };

struct spool_file {
    uint64_t start_ns;
    pid_t pid;
    bool merged;
};

struct merge {
    struct job_writer *writer;
    const struct job_folder *folder;
    DIR *listing;
    struct spool_file *files; /* by pid, then by start */
    size_t count;
    const struct process_life *awaited; /* the first process, until its spools have been met */
};

static void format_name(char *name, const struct spool_file *file)
{
    snprintf(name, SPOOL_NAME_ROOM, SPOOL_NAME_FORMAT, file->pid, file->start_ns);
}

static bool parse_name(const char *name, struct spool_file *file)
{
    char again[SPOOL_NAME_ROOM];
    char *rest;

    *file = (struct spool_file){.pid = (pid_t)strtol(name, &rest, 10)};
    if (*rest == '-')
        file->start_ns = strtoull(rest + 1, NULL, 10);

    format_name(again, file);
    return strcmp(name, again) == 0;
}

static void report(const struct merge *merge, const char *name, const char *problem)
{
    command_error("%s/%s %s", merge->folder->path, name, problem);
}

/* Gives 0 or an error number. */
static int list_files(const struct merge *merge, struct buffer *files)
{
    for (;;) {
        errno = 0;

        const struct dirent *entry = readdir(merge->listing);
        struct spool_file file;

        if (!entry)
            return files->failed ? ENOMEM : errno;

        if (parse_name(entry->d_name, &file))
            buffer_add(files, &file, sizeof file);
        else if (strstr(entry->d_name, SPOOL_SUFFIX))
            report(merge, entry->d_name, "is not named as a spool: it is missing from the log");
    }
}

static int by_start(const void *left, const void *right)
{
    const struct spool_file *a = left;
    const struct spool_file *b = right;

    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static int by_pid_and_start(const void *left, const void *right)
{
    const struct spool_file *a = left;
    const struct spool_file *b = right;

    return a->pid != b->pid ? (a->pid > b->pid) - (a->pid < b->pid) : by_start(a, b);
}

static const char *problem_of(ucs_status_t status)
{
    switch (status) {
    case UCS_ERR_NO_ELEM:
        return "is blank: that program is missing from the log";
    case UCS_ERR_UNSUPPORTED:
        return "is damaged, or of another release: that program is missing from the log";
    case UCS_ERR_INVALID_PARAM:
        return "is damaged: the log has what could be read of it";
    default:
        return "can't be read: that program is missing from the log";
    }
}

/* False when memory runs out. */
static bool read_spool(const struct merge *merge, const struct spool_file *file,
                       struct stats_tree *process)
{
    char name[SPOOL_NAME_ROOM];
    struct spool_view view;

    format_name(name, file);

    ucs_status_t status = spool_view_open(&view, dirfd(merge->listing), name);
    bool just_starting = status == UCS_ERR_NO_ELEM && view.alive;

    if (status == UCS_OK)
        status = job_process_add_program(process, &view);
    spool_view_close(&view);

    if (status != UCS_OK && status != UCS_ERR_NO_MEMORY && !just_starting)
        report(merge, name, problem_of(status));
    return status != UCS_ERR_NO_MEMORY;
}

/* Once a program has exited, a later spool with its pid is another process's. */
static bool read_programs(const struct merge *merge, struct spool_file *file,
                          struct stats_tree *process)
{
    const struct spool_file *end = merge->files + merge->count;

    for (pid_t pid = file->pid; file < end && file->pid == pid && job_process_may_go_on(process);
         file++) {
        file->merged = true;
        if (!read_spool(merge, file, process))
            return false;
    }
    return true;
}

static bool merge_process(struct merge *merge, struct spool_file *first_file)
{
    struct stats_tree process = {0};
    bool fits = read_programs(merge, first_file, &process);

    if (fits && process.root) {
        if (merge->awaited && merge->awaited->pid == first_file->pid) {
            job_process_set_ending(&process, merge->awaited);
            merge->awaited = NULL;
        }
        fits = job_writer_add_process(merge->writer, &process) == UCS_OK;
    }

    stats_tree_free(&process);
    return fits;
}

static bool merge_in_order(struct merge *merge)
{
    size_t size = sizeof *merge->files;
    struct spool_file *order = calloc(merge->count, size);
    bool fits = true;

    if (!order)
        return false;

    qsort(merge->files, merge->count, size, by_pid_and_start);
    qsort(memcpy(order, merge->files, merge->count * size), merge->count, size, by_start);

    for (size_t i = 0; fits && i < merge->count; i++) {
        struct spool_file *file =
            bsearch(&order[i], merge->files, merge->count, size, by_pid_and_start);

        if (!file->merged)
            fits = merge_process(merge, file);
    }

    free(order);
    return fits;
}

/* Gives 0 or an error number. */
static int merge_listing(struct merge *merge)
{
    struct buffer files = {0};
    int error = list_files(merge, &files);

    merge->files = (struct spool_file *)files.bytes;
    merge->count = files.size / sizeof *merge->files;
    if (!error && merge->count > 0 && !merge_in_order(merge))
        error = ENOMEM;

    buffer_free(&files);
    return error;
}

/* So that the log tells how even a command that could not be probed ended. */
static int add_without_spool(struct job_writer *writer, const struct process_life *life,
                             const char *command)
{
    struct stats_tree process = {0};
    bool fits = job_process_describe(&process, life, command) == UCS_OK &&
                job_writer_add_process(writer, &process) == UCS_OK;

    stats_tree_free(&process);
    return fits ? 0 : ENOMEM;
}

int job_spools_merge(struct job_writer *writer, const struct job_folder *folder,
                     const struct process_life *first, const char *command)
{
    struct merge merge = {
        .writer = writer,
        .folder = folder,
        .listing = opendir(folder->path),
        .awaited = first,
    };

    if (!merge.listing)
        return errno;

    int error = merge_listing(&merge);

    closedir(merge.listing);
    if (!error && merge.awaited)
        error = add_without_spool(writer, first, command);
    return error;
}
