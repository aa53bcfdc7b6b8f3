#include "joblog/darshan/reader_region.h"
#include "joblog/darshan/trailer.h"
#include "stats/codec.h"

#include <inttypes.h>
#include <unistd.h>

/* docs/formats.md states this. */
enum { LARGEST_TREE = 1 << 30 };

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
