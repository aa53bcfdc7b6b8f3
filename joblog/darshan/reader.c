#include "joblog/darshan/reader.h"

#include "joblog/darshan/reader_region.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a damaged log can make us hold. docs/formats.md states these. */
enum { LONGEST_NAME = 64 << 10, MOST_NAME_BYTES = 1 << 30 };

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

    return log_check_region(log, "job") &&
           log_check(log, "job",
                     job_info_decode(&in, header->release < 341, &log->memory, &log->job));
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
