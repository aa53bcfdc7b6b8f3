#include "joblog/jobs/spools.h"

#include "base/listing.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "stats/schema/blind_spot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

enum { LOST_TEXT_ROOM = 128 };

static int by_start(const void *left, const void *right)
{
    const struct spool_file *a = *(const struct spool_file *const *)left;
    const struct spool_file *b = *(const struct spool_file *const *)right;

    return COMPARE(a->name.start_ns, b->name.start_ns);
}

static int by_pid_and_start(const void *left, const void *right)
{
    const struct spool_file *a = left;
    const struct spool_file *b = right;

    return a->name.pid != b->name.pid ? COMPARE(a->name.pid, b->name.pid) : by_start(&a, &b);
}

/* A spool is listed twice if it was being packed. Gives the new count. */
static size_t drop_repeated_and_logged(struct spool_file *files, size_t count)
{
    size_t kept = 0;

    for (size_t first = 0, end = 0; first < count; first = end) {
        bool is_logged = false;

        for (; end < count && by_pid_and_start(&files[first], &files[end]) == 0; end++) {
            is_logged |= files[end].is_logged;
            if (files[end].is_packed)
                files[first] = files[end];
        }
        if (!is_logged)
            files[kept++] = files[first];
    }
    return kept;
}

static int sort_files(struct spool_list *list)
{
    size_t count = list->memory.size / sizeof *list->files;

    list->by_start = (void *)buffer_reserve(&list->memory, count * sizeof(struct spool_file *));
    if (!list->by_start || list->memory.failed)
        return ENOMEM;

    list->files = (struct spool_file *)list->memory.bytes;
    qsort(list->files, count, sizeof *list->files, by_pid_and_start);
    list->count = count = drop_repeated_and_logged(list->files, count);
    for (size_t i = 0; i < count; i++)
        list->by_start[i] = &list->files[i];
    qsort(list->by_start, count, sizeof(struct spool_file *), by_start);
    return 0;
}

static void add_named(struct spool_list *list, struct buffer *names, bool is_logged)
{
    buffer_text(names);
    EACH_STRING (name, names) {
        struct spool_file file = {.is_logged = is_logged};

        if (spool_name_parse(&file.name, name))
            buffer_add(&list->memory, &file, sizeof file);
        else if (!is_logged && strstr(name, ".spool") && !strstr(name, DUMP_ORDER_SUFFIX))
            WARN(list->path, "/", name, " is not named as a spool: it is missing from the log");
    }
    names->size = 0;
}

static void add_packed(struct spool_list *list)
{
    struct spool_file file = {.is_packed = true};

    for (const struct pack_entry *entry; (entry = pack_next(&list->pack, &list->pack_end));
         file.place = list->pack_end) {
        file.name = (struct spool_name){entry->start_ns, entry->pid, SPOOL_COUNTERS};
        buffer_add(&list->memory, &file, sizeof file);
    }
}

/* The pack comes after the names, so that it has every spool whose name went meanwhile. */
int spool_list_open(struct spool_list *list, const char *path)
{
    struct buffer names = {0};

    *list = (struct spool_list){.path = path, .folder = listing_open(AT_FDCWD, path)};

    int error = list->folder < 0 ? -list->folder : listing_read(list->folder, &names);

    add_named(list, &names, false);
    if (!error)
        error = pack_refresh(&list->pack, list->folder);
    add_packed(list);
    if (!error && (error = listing_load(list->folder, LOGGED_SPOOLS_NAME, &names)) == ENOENT)
        error = 0;
    add_named(list, &names, true);

    buffer_free(&names);
    return error ? error : sort_files(list);
}

void spool_list_close(struct spool_list *list)
{
    listing_close(list->folder);
    pack_close(&list->pack);
    buffer_free(&list->memory);
}

static ucs_status_t view_newly_packed(struct spool_list *list, const struct spool_name *name,
                                      struct spool_view *view)
{
    const struct pack_entry *entry;

    if (pack_refresh(&list->pack, list->folder) != 0)
        return UCS_ERR_NO_MEMORY;

    for (size_t place = list->pack_end, next = place; (entry = pack_next(&list->pack, &next));
         place = next)
        if (entry->pid == name->pid && entry->start_ns == name->start_ns)
            return pack_view(&list->pack, place, view);
    return UCS_ERR_IO_ERROR;
}

static ucs_status_t open_view(struct spool_list *list, const struct spool_file *file,
                              struct spool_view *view)
{
    char name[SPOOL_NAME_ROOM];

    if (file->is_packed)
        return pack_view(&list->pack, file->place, view);

    spool_name_format(&file->name, name);

    ucs_status_t status = spool_view_open(view, list->folder, name);

    return status == UCS_ERR_IO_ERROR ? view_newly_packed(list, &file->name, view) : status;
}

struct spool_glance spool_list_glance(struct spool_list *list, const struct spool_file *file)
{
    struct spool_view view;

    if (file->name.kind != SPOOL_COUNTERS)
        return (struct spool_glance){0};

    ucs_status_t status = open_view(list, file, &view);
    const struct spool_header *header = (const struct spool_header *)view.base;
    struct spool_glance glance = {.is_alive = view.alive || status == UCS_ERR_NO_MEMORY};

    if (status == UCS_OK) {
        glance.parent = header->parent_id;
        glance.birth = header->birth;
    }
    spool_view_close(&view);
    return glance;
}

bool spool_list_has(struct spool_list *list, pid_t pid, uint64_t birth)
{
    size_t first = 0;

    for (size_t end = list->count; first < end;) {
        size_t middle = (first + end) / 2;

        if (list->files[middle].name.pid < pid)
            first = middle + 1;
        else
            end = middle;
    }

    for (; first < list->count && list->files[first].name.pid == pid; first++)
        if (spool_list_glance(list, &list->files[first]).birth == birth)
            return true;
    return false;
}

static const char *lost_text(const struct spool_list *list, const struct spool_file *file,
                             char text[LOST_TEXT_ROOM])
{
    char name[SPOOL_NAME_ROOM];

    spool_name_format(&file->name, name);

    long length = SYSCALL(readlinkat, list->folder, name, text, LOST_TEXT_ROOM - 1);

    text[length > 0 ? length : 0] = '\0';
    return text;
}

void spool_list_report_lost(const struct spool_list *list)
{
    char first[LOST_TEXT_ROOM];
    struct buffer count = {0};
    size_t lost = 0;

    for (size_t i = 0; i < list->count; i++)
        if (list->by_start[i]->name.kind == SPOOL_LOST && lost++ == 0)
            lost_text(list, list->by_start[i], first);
    if (lost == 0)
        return;

    buffer_add_unsigned(&count, lost);
    WARN("missing from the log are ", buffer_text(&count), " of the job's programs, which could ",
         "keep no counters in ", list->path, "; the first was ", first);
    buffer_free(&count);
}

static const char *problem_of(ucs_status_t status)
{
    switch (status) {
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
    return file + 1 < list->files + list->count && file[1].name.pid == file->name.pid &&
           file[1].name.kind == SPOOL_NOTE;
}

static bool read_spool(struct spool_list *list, struct spool_file *file,
                       struct spooled_process *process)
{
    char name[SPOOL_NAME_ROOM];
    struct spool_view view;

    ucs_status_t status = open_view(list, file, &view);

    if (status == UCS_OK) {
        const struct spool_header *header = (const struct spool_header *)view.base;

        if (!process->parent)
            process->parent = header->parent_id;
        if (!process->birth)
            process->birth = header->birth;

        bool is_sealed = FOLLOW(header->is_sealed) || has_note(list, file);

        process->is_sealed |= is_sealed;
        process->awaits_probes = FOLLOW(header->precedes_probes);
        status = job_process_add_program(&process->trees, &view, is_sealed);
    }
    process->is_alive |= view.alive;
    spool_view_close(&view);

    /* A blank one was cut off before it could count. */
    spool_name_format(&file->name, name);
    if (status != UCS_OK && status != UCS_ERR_NO_MEMORY && status != UCS_ERR_NO_ELEM &&
        !file->was_reported)
        WARN(list->path, "/", name, problem_of(status));
    file->was_reported = true;
    return status != UCS_ERR_NO_MEMORY;
}

static void read_note(const struct spool_list *list, const struct spool_file *file,
                      struct spooled_process *process)
{
    char name[SPOOL_NAME_ROOM];

    spool_name_format(&file->name, name);
    process->log_path.size = 0;
    listing_load(list->folder, name, &process->log_path);
}

static bool read_program(struct spool_list *list, struct spool_file *file,
                         struct spooled_process *process)
{
    char text[LOST_TEXT_ROOM];

    if (file->name.kind == SPOOL_COUNTERS)
        return read_spool(list, file, process);
    return job_process_add_blind_spot(&process->trees, file->name.pid,
                                      file->name.kind == SPOOL_REMOVAL ? BLIND_REMOVAL
                                                                       : BLIND_UNPROBED,
                                      lost_text(list, file, text));
}

/* If not, another process got its pid. */
static bool goes_on_with(struct spool_list *list, const struct spooled_process *process,
                         const struct spool_file *file)
{
    return (process->awaits_probes || job_process_may_go_on(&process->trees.whole)) &&
           (!process->birth || births_agree(process->birth, spool_list_glance(list, file).birth));
}

bool spool_list_read(struct spool_list *list, struct spool_file *first,
                     const struct spool_file *end, struct spooled_process *process)
{
    *process = (struct spooled_process){.first = first, .end = first};
    if (!end)
        end = list->files + list->count;

    for (struct spool_file *file = first; file < end && file->name.pid == first->name.pid; file++) {
        if (file->name.kind == SPOOL_NOTE)
            read_note(list, file, process);
        else if (!goes_on_with(list, process, file))
            break;
        else if (!read_program(list, file, process))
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
