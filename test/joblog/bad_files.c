#include "joblog/darshan/trailer.h"
#include "joblog/write/deflate.h"
#include "test/joblog/sample_job.h"

#include <sys/mman.h>

static void make_log(struct buffer *bytes, struct log_header *header)
{
    struct sample_job job;

    sample_begin(&job);
    job.facts.unprobed = "it is static";
    sample_process(&job, 1, "app");
    sample_file(&job, &posix_class, "/data/a")[POSIX_BYTES_READ] = 100;
    sample_file(&job, &stdio_class, "/data/b")[STDIO_BYTES_READ] = 200;
    sample_save(&job);
    REQUIRE(buffer_add_file(bytes, job.path) == 0);
    sample_remove(&job);

    struct cursor in = cursor_over(bytes->bytes, bytes->size);

    REQUIRE(log_header_decode(&in, header) == UCS_OK);
}

static void replace_header(struct buffer *bytes, const struct log_header *header)
{
    size_t size = bytes->size;

    bytes->size = 0;
    log_header_encode(header, bytes);
    bytes->size = size;
}

/* Reads all of a log. The text lasts until the next call. */
static const char *problem_of_file(const char *path)
{
    static char problem[LOG_PROBLEM_ROOM];
    struct log_reader log;
    struct record record;
    struct stats_tree tree = {0};

    log_open(&log, path);
    for (unsigned id = 0; id < LOG_SLOTS; id++) {
        bool more = log_can_decode_module(&log, id);

        if (more)
            log_start_module(&log, id);
        while (more)
            more = log_next_record(&log, &record);
    }
    for (bool more = log_start_trailer(&log); more;)
        more = log_next_tree(&log, &tree);

    memcpy(problem, log.problem, sizeof problem);
    log_close(&log);
    return problem;
}

static const char *problem_of(const void *bytes, size_t size)
{
    int fd = memfd_create("log", 0);
    char path[64];

    REQUIRE(fd >= 0 && write(fd, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    const char *problem = problem_of_file(path);

    close(fd);
    return problem;
}

/* The problem of a log whose region at `extent`, of `header`, holds `content` instead. */
static const char *problem_with_region(struct buffer *bytes, struct log_header *header,
                                       struct extent *extent, const void *content, size_t size)
{
    struct region region = {0};

    buffer_add(&region.pending, content, size);
    region_flush(&region);

    *extent = (struct extent){bytes->size, region.stored.size};
    buffer_add(bytes, region.stored.bytes, region.stored.size);
    replace_header(bytes, header);

    region_free(&region);
    return problem_of(bytes->bytes, bytes->size);
}

TEST(what_is_no_log_is_called_what_it_is)
{
    CHECK_TEXT(problem_of_file("/no/such/file"), "No such file or directory");
    CHECK_TEXT(problem_of_file("/"), "is a directory, not a log");
    CHECK_TEXT(problem_of("", 0), "is empty");
    CHECK_TEXT(problem_of("3.41", 4), "is not a Darshan log");
    CHECK_TEXT(problem_of("a line of ordinary text\n", 24), "is not a Darshan log");
    CU_ASSERT_PTR_NOT_NULL(strstr(problem_of_file("/dev/null"), "not a regular file"));
}

TEST(other_versions_are_named)
{
    struct buffer bytes = {0};
    struct log_header header;

    make_log(&bytes, &header);
    bytes.bytes[bytes.size - 12] = 2;
    CHECK_TEXT(problem_of(bytes.bytes, bytes.size),
               "has a trailer of version 2; this release reads version 1");

    bytes.bytes[3] = '2';
    CHECK_TEXT(problem_of(bytes.bytes, bytes.size),
               "has log format 3.42; this release reads 3.00 to 3.41");
    buffer_free(&bytes);
}

TEST(a_cut_is_noticed_wherever_it_falls)
{
    struct buffer bytes = {0};
    struct log_header header;

    make_log(&bytes, &header);
    CHECK_TEXT(problem_of(bytes.bytes, bytes.size), "");

    /* Without all of its trailer it is what darshan-convert makes of it: a whole Darshan log. */
    size_t trailer = header.modules[LAYER_STDIO].offset + header.modules[LAYER_STDIO].length;

    for (size_t size = 16; size < bytes.size; size++)
        CHECK_NUMBER(strstr(problem_of(bytes.bytes, size), "truncated copy?") != NULL,
                     size != trailer);
    buffer_free(&bytes);
}

TEST(a_changed_byte_after_the_header_is_noticed)
{
    struct buffer bytes = {0};
    struct log_header header;

    make_log(&bytes, &header);
    for (size_t at = LOG_HEADER_SIZE; at < bytes.size; at++) {
        bytes.bytes[at] ^= (char)0xff;
        CU_ASSERT_STRING_NOT_EQUAL(problem_of(bytes.bytes, bytes.size), "");
        bytes.bytes[at] ^= (char)0xff;
    }
    buffer_free(&bytes);
}

TEST(extents_that_point_anywhere_are_refused)
{
    struct buffer bytes = {0};
    struct log_header header;

    make_log(&bytes, &header);
    for (unsigned round = 0; round < 500; round++) {
        struct log_header bad = header;
        struct extent *extent = round % 2 ? &bad.names : &bad.modules[LAYER_POSIX];
        uint64_t step = 1 + (random_next() >> (1 + random_below(63)));

        extent->offset += random_below(2) ? step : -step;
        if (extent->offset == header.modules[LAYER_POSIX].offset)
            continue;

        replace_header(&bytes, &bad);
        CU_ASSERT_STRING_NOT_EQUAL(problem_of(bytes.bytes, bytes.size), "");
    }
    buffer_free(&bytes);
}

TEST(half_a_record_is_an_error)
{
    static const char record_and_a_half[704 + 352];
    struct buffer bytes = {0};
    struct log_header header;

    make_log(&bytes, &header);
    CHECK_TEXT(problem_with_region(&bytes, &header, &header.modules[LAYER_POSIX], record_and_a_half,
                                   sizeof record_and_a_half),
               "POSIX records stop short: the file is damaged");
    buffer_free(&bytes);
}

TEST(modules_of_other_kinds_or_versions_are_skipped)
{
    struct buffer bytes = {0};
    struct log_header header;

    make_log(&bytes, &header);
    header.module_versions[LAYER_POSIX] = 5;
    CHECK_TEXT(problem_with_region(&bytes, &header, &header.modules[LAYER_POSIX], "new", 3), "");
    CHECK_TEXT(problem_with_region(&bytes, &header, &header.modules[40], "unknown", 7), "");
    buffer_free(&bytes);
}
