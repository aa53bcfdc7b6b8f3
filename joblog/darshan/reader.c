#include "joblog/darshan/reader.h"

#include "base/syscall.h"
#include "joblog/darshan/inflate.h"
#include "joblog/darshan/record.h"
#include "joblog/darshan/trailer.h"
#include "stats/codec.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a damaged log can make us hold. docs/formats.md states these. */
enum { LONGEST_NAME = 64 << 10, MOST_NAME_BYTES = 1 << 30 };
enum { LARGEST_RECORD = 1 << 30, LARGEST_TREE = 1 << 30 };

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

/* UINT64_MAX if it would lie beyond that. */
static uint64_t extent_end(struct extent extent)
{
    uint64_t end;

    return __builtin_add_overflow(extent.offset, extent.length, &end) ? UINT64_MAX : end;
}

static void log_start_region(struct log_reader *log, struct extent extent)
{
    log->region = extent;
    inflater_start(log->inflater, extent);
}

/* Gives whether all is well, and else fails the log. `kind` goes before "records" in the message.
 * UCS_ERR_OUT_OF_RANGE is something larger than we are willing to hold. */
static bool log_check(struct log_reader *log, const char *kind, ucs_status_t status)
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
        return log_fail(
            log, "%s records inflate past the limit for their size: the file is damaged", kind);
    case UCS_ERR_OUT_OF_RANGE:
        return log_fail(log, "%s records are too large to be real: the file is damaged", kind);
    default:
        return log_fail(log, "%s records are corrupt", kind);
    }
}

static bool fail_as_cut(struct log_reader *log, const char *kind, struct extent region)
{
    return log_fail(log,
                    "%s records end at byte %" PRIu64 ", past the end of the file (%" PRIu64
                    "): truncated copy?",
                    kind, extent_end(region), log->file_size);
}

/* As log_check, for how the region has inflated so far. */
static bool log_check_region(struct log_reader *log, const char *kind)
{
    ucs_status_t status = inflater_status(log->inflater);

    if (status != UCS_OK && extent_end(log->region) > log->file_size)
        return fail_as_cut(log, kind, log->region);
    return log_check(log, kind, status);
}

/* Without O_NONBLOCK, a named pipe would keep us waiting for a writer. */
static bool open_file(struct log_reader *log, const char *path)
{
    struct stat status = {0};

    log->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

    /* glibc exports fstat only from 2.33 on. */
    int error = log->fd < 0 ? errno : (int)-SYSCALL(fstat, log->fd, &status);

    if (error)
        return log_fail(log, "%s", strerror(error));
    if (S_ISDIR(status.st_mode))
        return log_fail(log, "is a directory, not a log");
    if (!S_ISREG(status.st_mode))
        return log_fail(log, "is not a regular file; a log can't be read from a pipe or device");
    if (status.st_size == 0)
        return log_fail(log, "is empty");

    log->file_size = (uint64_t)status.st_size;
    return true;
}

static bool refuse_version(struct log_reader *log)
{
    const char *version = log->header.version;

    if (!version[0])
        return log_fail(log, "is compressed as a whole, as Darshan 2.x logs are; this release "
                             "reads log formats 3.00 to " LOG_VERSION);
    return log_fail(log, "has log format %s%s; this release reads 3.00 to " LOG_VERSION, version,
                    version[0] == '2' ? ", of Darshan 2.x" : "");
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
        return refuse_version(log);
    if (status != UCS_OK)
        return log_fail(log,
                        "the header ends at byte %u, past the end of the file (%zd): "
                        "truncated copy?",
                        log->header.size, got);
    if (log->header.compression > LOG_UNCOMPRESSED)
        return log_fail(log, "has unknown compression method %u: the file is damaged",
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
    const struct log_header *header = &log->header;
    uint64_t end = end_of_job(log);

    log->inflater = inflater_create(log->fd, header);
    if (!log->inflater)
        return log_fail(log, "no memory to read it");
    if (end <= header->size)
        return log_fail(log, "the header leaves no room for the job: the file is damaged");

    log->job_extent = (struct extent){header->size, end - header->size};
    log_start_region(log, log->job_extent);

    struct cursor in = inflater_peek(log->inflater, JOB_REGION_ROOM + 1);

    /* A killed process's log has gaps between its regions. */
    if (in.left > JOB_REGION_ROOM && header->compression == LOG_UNCOMPRESSED)
        in.left = JOB_REGION_ROOM;
    if (in.left > JOB_REGION_ROOM)
        return log_check(log, "job", UCS_ERR_OUT_OF_RANGE);

    if (!log_check_region(log, "job"))
        return false;

    ucs_status_t status = job_info_decode(&in, header->release < 341, &log->memory, &log->job);

    log->origin_unix_ns = job_info_start_unix_ns(&log->job);
    return log_check(log, "job", status);
}

/* An id's first name wins, unless it is empty. */
static ucs_status_t keep_name(struct log_reader *log, uint64_t id, const char *name, size_t length)
{
    union id_value *held = id_table_place(&log->names, id);

    if (!held)
        return UCS_ERR_NO_MEMORY;

    if (!held->pointer)
        buffer_add(&log->name_ids, &id, sizeof id);
    if (!held->pointer || (length > 0 && *(const char *)held->pointer == '\0'))
        held->pointer = arena_copy_text(&log->memory, name, length);
    return held->pointer && !log->name_ids.failed ? UCS_OK : UCS_ERR_NO_MEMORY;
}

/* Version 3.00 has a length before the name, and the others a NUL after it. */
static ucs_status_t read_name(struct log_reader *log, struct cursor *in, size_t *bytes_held)
{
    bool is_counted = log->header.release == 300;
    uint64_t id = cursor_u64(in);
    size_t length = is_counted ? cursor_u32(in) : strnlen((const char *)in->next, in->left);
    const char *name = cursor_take(in, length + !is_counted);
    size_t known = log->name_ids.size;

    if (length > LONGEST_NAME || *bytes_held > MOST_NAME_BYTES)
        return UCS_ERR_OUT_OF_RANGE;
    if (in->overrun)
        return UCS_ERR_MESSAGE_TRUNCATED;

    ucs_status_t status = keep_name(log, id, name, length);

    if (log->name_ids.size > known)
        *bytes_held += sizeof id + length;
    return status;
}

bool log_read_names(struct log_reader *log)
{
    size_t bytes_held = 0;

    log_start_region(log, log->header.names);
    for (;;) {
        struct cursor in = inflater_peek(log->inflater, 2 * sizeof(uint64_t) + LONGEST_NAME);

        if (in.left == 0)
            return log_check_region(log, "name");

        ucs_status_t status = read_name(log, &in, &bytes_held);

        if (status != UCS_OK)
            return log_check_region(log, "name") && log_check(log, "name", status);
        inflater_advance(log->inflater, &in);
    }
}

bool log_open_job(struct log_reader *log, const char *path)
{
    *log = (struct log_reader){.fd = -1};
    return open_file(log, path) && read_header(log) && read_job(log);
}

bool log_open(struct log_reader *log, const char *path)
{
    return log_open_job(log, path) && log_read_names(log);
}

bool log_open_again(struct log_reader *again, const struct log_reader *log)
{
    *again = (struct log_reader){.header = log->header, .file_size = log->file_size};
    again->fd = fcntl(log->fd, F_DUPFD_CLOEXEC, 0);
    return again->fd >= 0 ? read_job(again) : log_fail(again, "%s", strerror(errno));
}

void log_close(struct log_reader *log)
{
    if (log->fd >= 0)
        close(log->fd);
    inflater_destroy(log->inflater);
    upgrader_free(&log->upgrader);
    id_table_free(&log->names);
    buffer_free(&log->name_ids);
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

bool log_can_decode_module(const struct log_reader *log, unsigned id)
{
    uint32_t version = log->header.module_versions[id];

    return id < MODULE_IDS && log_has_module(log, id) && version >= 1 &&
           version <= modules[id].newest;
}

bool log_module_is_skipped(const struct log_reader *log, unsigned id)
{
    return log_has_module(log, id) && !log_can_decode_module(log, id);
}

void log_start_module(struct log_reader *log, unsigned id)
{
    log->upgrader.module = NULL;
    if (log_failed(log) || !log_can_decode_module(log, id))
        return;

    upgrader_start(&log->upgrader, &modules[id], log->header.module_versions[id],
                   log->header.swapped);
    log_start_region(log, log->header.modules[id]);
}

/* Sets `stored` to the next record's bytes. A whole record counts even if a failure follows it. */
static bool take_record(struct log_reader *log, struct cursor *stored)
{
    const struct upgrader *upgrader = &log->upgrader;
    const char *kind = upgrader->module->name;
    struct cursor in = inflater_peek(log->inflater, upgrader->fixed_size + TAIL_HEAD_ROOM);
    uint64_t size = upgrader->fixed_size + tail_size(upgrader->module, upgrader->version, in);

    if (size > LARGEST_RECORD)
        return log_check_region(log, kind) && log_check(log, kind, UCS_ERR_OUT_OF_RANGE);
    if (size > in.left)
        in = inflater_peek(log->inflater, size);

    if (size > in.left) {
        if (log_check_region(log, kind) && in.left > 0)
            log_check(log, kind, UCS_ERR_MESSAGE_TRUNCATED);
        return false;
    }

    *stored = in;
    stored->left = size;
    cursor_take(&in, size);
    inflater_advance(log->inflater, &in);
    return true;
}

bool log_next_record(struct log_reader *log, struct record *record)
{
    struct cursor stored = {0};

    while (!log_failed(log) && log->upgrader.module && take_record(log, &stored)) {
        ucs_status_t status = upgrader_decode(&log->upgrader, stored, record);

        if (status != UCS_ERR_NO_ELEM)
            return status == UCS_OK || log_check(log, log->upgrader.module->name, status);
    }
    return false;
}

static uint64_t end_of_regions(const struct log_reader *log)
{
    uint64_t end = extent_end(log->job_extent);

    if (extent_end(log->header.names) > end)
        end = extent_end(log->header.names);
    for (unsigned id = 0; id < LOG_SLOTS; id++)
        if (log_has_module(log, id) && extent_end(log->header.modules[id]) > end)
            end = extent_end(log->header.modules[id]);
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

    log_start_region(log, trees);
    return true;
}

bool log_has_all_modules(struct log_reader *log)
{
    for (unsigned id = 0; id < LOG_SLOTS; id++)
        if (log_has_module(log, id) && extent_end(log->header.modules[id]) > log->file_size)
            return fail_as_cut(log, id < MODULE_IDS && modules[id].name ? modules[id].name : "some",
                               log->header.modules[id]);
    return true;
}

bool log_start_trailer(struct log_reader *log)
{
    struct trailer_footer footer;

    if (log_failed(log) || !log_has_all_modules(log) || end_of_regions(log) >= log->file_size)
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

    if (!log_check_region(log, "trailer") || in.left == 0)
        return false;

    uint64_t length = cursor_u64(&in);

    if (length > LARGEST_TREE)
        return log_check(log, "trailer", UCS_ERR_OUT_OF_RANGE);

    in = inflater_peek(log->inflater, sizeof length + length);
    if (!log_check_region(log, "trailer") || !log_check(log, "trailer", decode_tree(&in, tree))) {
        stats_tree_free(tree);
        return false;
    }

    inflater_advance(log->inflater, &in);
    return true;
}
