#include "joblog/darshan/reader_region.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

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

uint64_t extent_end(struct extent extent)
{
    uint64_t end;

    return __builtin_add_overflow(extent.offset, extent.length, &end) ? UINT64_MAX : end;
}

void log_start_region(struct log_reader *log, struct extent extent)
{
    log->region = extent;
    inflater_start(log->inflater, extent);
}

bool log_check(struct log_reader *log, const char *kind, ucs_status_t status)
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

bool log_check_region(struct log_reader *log, const char *kind)
{
    ucs_status_t status = inflater_status(log->inflater);

    if (status != UCS_OK && extent_end(log->region) > log->file_size)
        return log_fail(log,
                        "%s records end at byte %" PRIu64 ", past the end of the file (%" PRIu64
                        "): truncated copy?",
                        kind, extent_end(log->region), log->file_size);
    return log_check(log, kind, status);
}
