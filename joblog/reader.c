#include "joblog/reader.h"

#include "joblog/inflate.h"
#include "joblog/job_region.h"
#include "joblog/trailer.h"
#include "stats/codec.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a damaged log can make us hold. docs/formats.md states these. */
enum { LONGEST_NAME = 64 << 10, MOST_NAME_BYTES = 1 << 30, LARGEST_TREE = 1 << 30 };

bool log_fail(struct log_reader *log, const char *format, ...)
{
    va_list arguments;

    if (log_failed(log))
        return false;

    va_start(arguments, format);
    vsnprintf(log->problem, sizeof log->problem, format, arguments);
    va_end(arguments);
    return false;
}

/* Messages name a part of the log in the plural: "POSIX records", "name records". */
static bool check_status(struct log_reader *log, const char *kind, ucs_status_t status)
{
    switch (status) {
    case UCS_OK:
        return true;
    case UCS_ERR_NO_MEMORY:
        return log_fail(log, "no memory for its %s records", kind);
    case UCS_ERR_IO_ERROR:
        return log_fail(log, "can't read its %s records: %s", kind, strerror(errno));
    case UCS_ERR_MESSAGE_TRUNCATED:
        return log_fail(log, "%s records stop short: the file is damaged", kind);
    case UCS_ERR_EXCEEDS_LIMIT:
        return log_fail(log, "%s records are too large to be real: the file is damaged", kind);
    default:
        return log_fail(log, "%s records are corrupt", kind);
    }
}

static bool check_inflater(struct log_reader *log, const char *kind)
{
    return check_status(log, kind, inflater_status(log->inflater));
}

static uint64_t end_of(struct extent extent)
{
    uint64_t end;

    return __builtin_add_overflow(extent.offset, extent.length, &end) ? UINT64_MAX : end;
}

static bool start_region(struct log_reader *log, const char *kind, struct extent extent)
{
    if (extent.length > 0 && end_of(extent) > log->file_size)
        return log_fail(log,
                        "%s records end at byte %" PRIu64 ", past the end of the file (%" PRIu64
                        "): truncated copy?",
                        kind, end_of(extent), log->file_size);

    inflater_start(log->inflater, extent);
    return true;
}

/* Without O_NONBLOCK, a named pipe would keep us waiting for a writer. */
static bool open_file(struct log_reader *log, const char *path)
{
    struct stat status;

    log->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (log->fd < 0 || fstat(log->fd, &status) != 0)
        return log_fail(log, "%s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return log_fail(log, "is a directory, not a log");
    if (!S_ISREG(status.st_mode))
        return log_fail(log, "is not a regular file; a log can't be read from a pipe or device");
    if (status.st_size == 0)
        return log_fail(log, "is empty");

    log->file_size = (uint64_t)status.st_size;
    return true;
}

static bool read_header(struct log_reader *log)
{
    uint8_t bytes[LOG_HEADER_SIZE];
    ssize_t got = pread(log->fd, bytes, sizeof bytes, 0);

    if (got < 0)
        return log_fail(log, "%s", strerror(errno));

    struct cursor in = cursor_over(bytes, (size_t)got);
    ucs_status_t status = log_header_decode(&in, &log->header);

    if (status == UCS_ERR_INVALID_PARAM)
        return log_fail(log, "is not a Darshan log");
    if (status == UCS_ERR_UNSUPPORTED)
        return log_fail(log, "has log format %s; this release reads " LOG_VERSION,
                        log->header.version);
    if (status != UCS_OK)
        return log_fail(log,
                        "the header ends at byte %d, past the end of the file (%zd): "
                        "truncated copy?",
                        LOG_HEADER_SIZE, got);
    if (log->header.compression != LOG_ZLIB)
        return log_fail(log, "has compression method %u; this release reads only zlib (0)",
                        log->header.compression);
    return true;
}

/* The header has no extent for the job: it ends where the next region starts. */
static uint64_t end_of_job(const struct log_reader *log)
{
    uint64_t end = log->header.names.offset;

    for (unsigned id = 0; id < LOG_SLOTS && end == 0; id++)
        end = log->header.modules[id].offset;
    return end ? end : log->file_size;
}

static bool read_job(struct log_reader *log)
{
    uint64_t end = end_of_job(log);

    if (end <= LOG_HEADER_SIZE)
        return log_fail(log, "the header leaves no room for the job: the file is damaged");

    log->job_extent = (struct extent){LOG_HEADER_SIZE, end - LOG_HEADER_SIZE};
    if (!start_region(log, "job", log->job_extent))
        return false;

    struct cursor in = inflater_peek(log->inflater, JOB_REGION_ROOM + 1);

    if (in.left > JOB_REGION_ROOM)
        return check_status(log, "job", UCS_ERR_EXCEEDS_LIMIT);
    return check_inflater(log, "job") &&
           check_status(log, "job", job_info_decode(&in, &log->memory, &log->job));
}

/* An id's first name wins, unless it is empty. */
static ucs_status_t read_name(struct log_reader *log, struct cursor *in, size_t *bytes_held)
{
    uint64_t id = cursor_u64(in);
    size_t length = strnlen((const char *)in->next, in->left);
    const char *name = cursor_take(in, length + 1);

    if (length > LONGEST_NAME || *bytes_held > MOST_NAME_BYTES)
        return UCS_ERR_EXCEEDS_LIMIT;
    if (!name)
        return UCS_ERR_MESSAGE_TRUNCATED;

    union id_value *held = id_table_place(&log->names, id);

    if (held && (!held->pointer || (length > 0 && *(const char *)held->pointer == '\0'))) {
        held->pointer = arena_copy_text(&log->memory, name, length);
        *bytes_held += sizeof id + length;
    }
    return held && held->pointer ? UCS_OK : UCS_ERR_NO_MEMORY;
}

static bool read_names(struct log_reader *log)
{
    size_t bytes_held = 0;

    if (!start_region(log, "name", log->header.names))
        return false;

    for (;;) {
        struct cursor in = inflater_peek(log->inflater, sizeof(uint64_t) + LONGEST_NAME + 1);

        if (in.left == 0)
            return check_inflater(log, "name");
        if (!check_status(log, "name", read_name(log, &in, &bytes_held)))
            return false;
        inflater_advance(log->inflater, &in);
    }
}

bool log_open(struct log_reader *log, const char *path)
{
    *log = (struct log_reader){.fd = -1};
    if (!open_file(log, path) || !read_header(log))
        return false;

    log->inflater = inflater_create(log->fd, log->header.swapped);
    if (!log->inflater)
        return log_fail(log, "no memory to read it");
    return read_job(log) && read_names(log);
}

void log_close(struct log_reader *log)
{
    if (log->fd >= 0)
        close(log->fd);
    inflater_destroy(log->inflater);
    id_table_free(&log->names);
    arena_free(&log->memory);
    *log = (struct log_reader){.fd = -1};
}

const char *log_name(const struct log_reader *log, uint64_t id)
{
    return id_table_get(&log->names, id).pointer;
}

bool log_has_module(const struct log_reader *log, unsigned id)
{
    return log->header.modules[id].length > 0;
}

bool log_module_is_partial(const struct log_reader *log, unsigned id)
{
    return log->header.partial >> id & 1;
}

bool log_can_read_module(const struct log_reader *log, unsigned id)
{
    return id < MODULE_IDS && modules[id].cls && log_has_module(log, id) &&
           log->header.module_versions[id] == modules[id].version;
}

bool log_module_is_skipped(const struct log_reader *log, unsigned id)
{
    return log_has_module(log, id) && !log_can_read_module(log, id);
}

void log_start_module(struct log_reader *log, unsigned id)
{
    log->module = &modules[id];
    if (!log_failed(log))
        start_region(log, log->module->name, log->header.modules[id]);
}

bool log_next_record(struct log_reader *log, struct record *record)
{
    const struct module *module = log->module;

    if (log_failed(log))
        return false;

    struct cursor in = inflater_peek(log->inflater, record_size(module));

    if (!check_inflater(log, module->name) || in.left == 0)
        return false;

    record_decode(&in, module, record);
    inflater_advance(log->inflater, &in);
    return check_status(log, module->name, in.overrun ? UCS_ERR_MESSAGE_TRUNCATED : UCS_OK);
}

static uint64_t end_of_regions(const struct log_reader *log)
{
    uint64_t end = end_of(log->job_extent);

    if (end_of(log->header.names) > end)
        end = end_of(log->header.names);
    for (unsigned id = 0; id < LOG_SLOTS; id++)
        if (log_has_module(log, id) && end_of(log->header.modules[id]) > end)
            end = end_of(log->header.modules[id]);
    return end;
}

static bool read_footer(const struct log_reader *log, struct trailer_footer *footer)
{
    uint8_t bytes[TRAILER_FOOTER_SIZE];
    ssize_t got = pread(log->fd, bytes, sizeof bytes, (off_t)(log->file_size - sizeof bytes));
    struct cursor in = cursor_over(bytes, got > 0 ? (size_t)got : 0);

    in.swapped = log->header.swapped;
    return trailer_footer_decode(&in, footer);
}

static bool start_trees(struct log_reader *log, const struct trailer_footer *footer)
{
    uint64_t end = log->file_size - TRAILER_FOOTER_SIZE;
    struct extent trees = {end - footer->length, footer->length};

    if (footer->version != TRAILER_VERSION)
        return log_fail(log, "has a trailer of version %" PRIu32 "; this release reads version %d",
                        footer->version, TRAILER_VERSION);
    if (footer->length > end || inflater_checksum(log->inflater, trees) != footer->checksum)
        return log_fail(log, "the trailer fails its checksum: the file is damaged");
    return start_region(log, "trailer", trees);
}

bool log_start_trailer(struct log_reader *log)
{
    struct trailer_footer footer;

    if (log_failed(log) || end_of_regions(log) >= log->file_size)
        return false;
    if (read_footer(log, &footer))
        return start_trees(log, &footer);

    /* Darshan's logs may have spare bytes at their end. Ours have none but the trailer. */
    if (job_info_value(&log->job, JOB_KEY_RELEASE))
        log_fail(log, "the trailer has lost its end: truncated copy?");
    return false;
}

/* Decodes the tree at the start of a cursor that holds all of it, if the file does. */
static ucs_status_t decode_tree(struct cursor *in, struct stats_tree *tree)
{
    uint64_t length = cursor_u64(in);
    const void *bytes = cursor_take(in, length);
    struct cursor encoded = cursor_over(bytes, length);

    return in->overrun ? UCS_ERR_MESSAGE_TRUNCATED : stats_decode(&encoded, tree);
}

bool log_next_tree(struct log_reader *log, struct stats_tree *tree)
{
    stats_tree_free(tree);
    if (log_failed(log))
        return false;

    struct cursor in = inflater_peek(log->inflater, sizeof(uint64_t));

    if (!check_inflater(log, "trailer") || in.left == 0)
        return false;

    uint64_t length = cursor_u64(&in);

    if (length > LARGEST_TREE)
        return check_status(log, "trailer", UCS_ERR_EXCEEDS_LIMIT);

    in = inflater_peek(log->inflater, sizeof length + length);
    if (!check_inflater(log, "trailer") || !check_status(log, "trailer", decode_tree(&in, tree))) {
        stats_tree_free(tree);
        return false;
    }

    inflater_advance(log->inflater, &in);
    return true;
}
