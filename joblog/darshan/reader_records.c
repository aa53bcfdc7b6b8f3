#include "joblog/darshan/reader_region.h"
#include "joblog/darshan/tail.h"

/* docs/formats.md states this. */
enum { LARGEST_RECORD = 1 << 30 };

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

bool log_can_read_module(const struct log_reader *log, unsigned id)
{
    return log_can_decode_module(log, id) && modules[id].cls &&
           tail_size(&modules[id], modules[id].version, (struct cursor){0}) == 0;
}

bool log_module_is_skipped(const struct log_reader *log, unsigned id)
{
    return log_has_module(log, id) && !log_can_decode_module(log, id);
}

void log_start_module(struct log_reader *log, unsigned id)
{
    if (log_failed(log))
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

    while (!log_failed(log) && take_record(log, &stored)) {
        ucs_status_t status = upgrader_decode(&log->upgrader, stored, record);

        if (status != UCS_ERR_NO_ELEM)
            return status == UCS_OK || log_check(log, log->upgrader.module->name, status);
    }
    return false;
}
