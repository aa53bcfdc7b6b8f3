#include "joblog/jobs/carried.h"

#include "joblog/darshan/ranks.h"

#include <inttypes.h>

/* The encoded record follows, and then any name, with NULs up to a whole word. */
struct carried {
    const struct module *module;
    uint64_t start_unix_ns;
    size_t record_size;
    size_t name_size;
};

bool carried_is_module(unsigned id)
{
    return id == LAYER_DFS || id == LAYER_DAOS || id == LAYER_MDHIM || id == LAYER_BGQ;
}

static void raise_ranks(struct record *record, int fastest_rank, int64_t first_rank)
{
    if (record->rank >= 0) {
        record->rank += first_rank;
    } else if (fastest_rank >= 0) {
        for (int column = fastest_rank; column <= fastest_rank + 2; column += 2)
            record->columns[column].integer =
                (int64_t)((uint64_t)record->columns[column].integer + (uint64_t)first_rank);
    }
}

static void add_record(struct buffer *list, const struct record *record,
                       const struct log_reader *log)
{
    const char *name = log_name(log, record->id);
    size_t length = name ? strlen(name) : 0;
    const uint64_t zeros = 0;
    const struct carried head = {record->module, job_info_start_unix_ns(&log->job),
                                 record_size(record->module) + record->tail_size,
                                 name ? length / sizeof zeros * sizeof zeros + sizeof zeros : 0};

    buffer_add(list, &head, sizeof head);
    record_encode(record, list);
    buffer_add(list, name, length);
    buffer_add(list, &zeros, head.name_size - length);
}

bool carried_read(struct buffer *list, struct log_reader *log, int64_t first_rank)
{
    struct record record;

    for (unsigned id = 0; id < MODULE_IDS; id++) {
        if (!carried_is_module(id) || !log_can_decode_module(log, id))
            continue;

        int fastest_rank = rank_columns_of(&modules[id]).fastest_rank;

        for (log_start_module(log, id); log_next_record(log, &record);) {
            if (record.rank >= log->job.ranks)
                return log_fail(log,
                                "has rank %" PRId64 " in a job of %" PRId64 ": the file is damaged",
                                record.rank, log->job.ranks);

            raise_ranks(&record, fastest_rank, first_rank);
            add_record(list, &record, log);
        }
    }
    return !list->failed;
}

void carried_write(const struct buffer *list, struct job_writer *writer)
{
    struct cursor in = cursor_over(list->bytes, list->size);

    for (const struct carried *head; in.left > 0 && (head = cursor_take(&in, sizeof *head));) {
        struct cursor encoded = cursor_over(cursor_take(&in, head->record_size), head->record_size);
        struct record record;

        record_decode(&encoded, head->module, &record);
        job_writer_add_record(writer, &record,
                              head->name_size ? cursor_take(&in, head->name_size) : NULL,
                              head->start_unix_ns);
    }
}
