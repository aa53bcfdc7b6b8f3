#include "joblog/write/job.h"

#include "base/pages.h"
#include "joblog/darshan/header.h"
#include "joblog/write/job_writer.h"
#include "joblog/write/log_file.h"

#include <errno.h>

/* The head, the parts, and the trailer's end. */
enum { PIECES = 1 + JOB_PARTS + 1 };

struct job_writer *job_writer_create(uint64_t start_unix_ns)
{
    struct job_writer *writer = pages_map(sizeof *writer);

    if (!writer)
        return NULL;

    writer->start_unix_ns = start_unix_ns;
    writer->details = (struct detail_writer){start_unix_ns, .records = writer->records};
    return writer;
}

void job_writer_destroy(struct job_writer *writer)
{
    if (!writer)
        return;

    buffer_free(&writer->tally.mounts);
    id_table_free(&writer->named);
    region_free(&writer->names);
    for (unsigned id = 0; id < MODULE_IDS; id++)
        region_free(&writer->records[id]);
    trailer_writer_free(&writer->trailer);
    details_free(&writer->details);
    pages_unmap(writer, sizeof *writer);
}

bool job_writer_failed(const struct job_writer *writer)
{
    bool failed = writer->names.stored.failed || writer->trailer.trees.stored.failed;

    for (unsigned id = 0; id < MODULE_IDS; id++)
        failed |= writer->records[id].stored.failed;
    return failed;
}

bool job_writer_finish(struct job_writer *writer, uint64_t end_unix_ns,
                       const struct buffer *pieces[JOB_PARTS])
{
    details_finish(&writer->details, end_unix_ns, writer->tally.ranks);
    region_flush(&writer->names);
    for (unsigned id = 0; id < MODULE_IDS; id++) {
        region_flush(&writer->records[id]);
        pieces[id] = &writer->records[id].stored;
    }
    trailer_flush(&writer->trailer);

    pieces[JOB_PART_NAMES] = &writer->names.stored;
    pieces[JOB_PART_TRAILER] = &writer->trailer.trees.stored;
    return !job_writer_failed(writer);
}

static void encode_header(size_t job_size, const uint64_t sizes[JOB_PARTS], bool lacks_calls,
                          struct buffer *out)
{
    struct log_header header = {.compression = LOG_ZLIB};

    /* The names keep their offset even when there are none: it marks the end of the job. */
    header.names = (struct extent){LOG_HEADER_SIZE + job_size, sizes[JOB_PART_NAMES]};

    uint64_t offset = header.names.offset + header.names.length;

    for (unsigned id = JOB_PART_NAMES + 1; id < MODULE_IDS; id++) {
        if (sizes[id] > 0) {
            header.modules[id] = (struct extent){offset, sizes[id]};
            header.module_versions[id] = modules[id].version;
            offset += sizes[id];
        }

        /* The traces share their room, so any layer that was used may lack calls. */
        const struct module *layer = module_traced_by(&modules[id]);

        if (lacks_calls && layer && sizes[module_id(layer)] > 0)
            header.partial |= UINT64_C(1) << id;
    }
    log_header_encode(&header, out);
}

bool job_writer_head(struct job_writer *writer, const struct job_facts *facts,
                     const uint64_t sizes[JOB_PARTS], struct buffer *head)
{
    struct region job = {0};

    job_region_encode(facts, &writer->tally, &job.pending);
    region_flush(&job);
    encode_header(job.stored.size, sizes, writer->tally.untraced_calls > 0, head);
    buffer_add(head, job.stored.bytes, job.stored.size);
    head->failed |= job.stored.failed;

    region_free(&job);
    return !head->failed;
}

int job_writer_save(struct job_writer *writer, const struct job_facts *facts, const char *directory,
                    char *path, size_t path_room)
{
    struct buffer head = {0};
    struct region end = {0};
    const struct buffer *pieces[PIECES] = {&head, [PIECES - 1] = &end.stored};
    uint64_t sizes[JOB_PARTS];
    bool fits = job_writer_finish(writer, facts->end_unix_ns, pieces + 1);

    for (unsigned part = 0; part < JOB_PARTS; part++)
        sizes[part] = pieces[1 + part]->size;
    trailer_make_end(&writer->trailer, facts->unprobed, &end);
    fits = fits && job_writer_head(writer, facts, sizes, &head) && !end.stored.failed;

    int error = fits ? log_file_write(pieces, PIECES, facts, directory, path, path_room) : ENOMEM;

    buffer_free(&head);
    region_free(&end);
    return error;
}
