/* The input is a trailer's tree. It goes into a log with the right length and checksum, which a
 * fuzzer would never hit upon. */
#include "joblog/darshan/trailer.h"
#include "joblog/darshan/header.h"
#include "joblog/write/deflate.h"
#include "joblog/write/job_region.h"
#include "test/fuzz/fuzz.h"

enum { RANKS = 4 };

static void add_head(struct buffer *log)
{
    const struct job_facts facts = {.command = "app", .start_unix_ns = 1, .end_unix_ns = 2};
    struct job_tally tally = {.ranks = RANKS};
    struct buffer job = {0};

    job_region_encode(&facts, &tally, &job);
    log_header_encode(&(struct log_header){.compression = LOG_UNCOMPRESSED,
                                           .names.offset = LOG_HEADER_SIZE + job.size},
                      log);
    buffer_add(log, job.bytes, job.size);
    buffer_free(&job);
}

int fuzz_one(const uint8_t *bytes, size_t size)
{
    const uint64_t length = size;
    struct region trees = {0};
    struct buffer log = {0};

    buffer_add(&trees.stored, &length, sizeof length);
    buffer_add(&trees.stored, bytes, size);

    add_head(&log);
    buffer_add(&log, trees.stored.bytes, trees.stored.size);
    trailer_footer_encode(
        &(struct trailer_footer){trees.stored.size, region_checksum(&trees, 0), TRAILER_VERSION},
        &log);
    fuzz_use_log(fuzz_file(log.bytes, log.size));

    region_free(&trees);
    buffer_free(&log);
    return 0;
}
