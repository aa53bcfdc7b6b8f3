#include "joblog/write/job_region.h"
#include "joblog/read/mounts.h"
#include "stats/missing.h"
#include "test/joblog/sample_job.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <time.h>

static size_t count_mounts(const struct job_info *job)
{
    size_t count = 0;

    for (const struct job_mount *mount = job->mounts; mount; mount = mount->next)
        count++;
    return count;
}

TEST(a_job_without_processes_has_a_rank_a_mount_and_its_facts)
{
    struct sample_job job;
    struct log_reader log;

    sample_begin(&job);
    sample_open(&job, &log);

    CHECK_TEXT(log.job.command, "./app -n 3");
    CHECK_NUMBER(log.job.uid, 1000);
    CHECK_NUMBER(log.job.id, 77);
    CHECK_NUMBER(log.job.ranks, 1);
    CHECK_NUMBER(job_info_start_unix_ns(&log.job), SAMPLE_START);
    CU_ASSERT_EQUAL(job_info_run_seconds(&log.job), 10);
    CHECK_NUMBER(count_mounts(&log.job), 1);
    CHECK_TEXT(job_info_value(&log.job, "lib_ver"), "3.5.0");
    CU_ASSERT_PTR_NULL(job_info_value(&log.job, "missed_calls"));
    CU_ASSERT(log.header.names.offset > LOG_HEADER_SIZE);
    log_close(&log);
}

TEST(job_ids_become_numbers)
{
    CHECK_NUMBER(job_id_number("4711", 5), 4711);
    CHECK_NUMBER(job_id_number("4711[2].pbs01", 5), 4711);
    CHECK_NUMBER(job_id_number("f21", 5), 58);
    CHECK_NUMBER(job_id_number("\xc6\x92zz", 5), 58 * 58 - 1);
    CHECK_NUMBER(job_id_number("9223372036854775807", 5), INT64_MAX);

    CHECK_NUMBER(job_id_number("9223372036854775808", 5), 5);
    CHECK_NUMBER(job_id_number("final-run", 5), 5);
    CHECK_NUMBER(job_id_number("f", 5), 5);
    CHECK_NUMBER(job_id_number("", 5), 5);
    CHECK_NUMBER(job_id_number(NULL, 5), 5);
}

TEST(metadata_tells_darshans_users_what_is_missing)
{
    struct sample_job job;
    struct log_reader log;

    sample_begin(&job);
    job.facts.job_id = "12.a=b\nc";
    job.facts.unprobed = "it is static";
    for (uint64_t pid = 1; pid <= 2; pid++) {
        sample_process(&job, pid, "app");
        sample_add(&job, job.process.root, &stats_missing_class, "")->values[MISSING_CALLS] = 3;
        sample_mount(&job, "/", "ext4");
        job.mount->values[MOUNT_FOLDED_CALLS] = 20;
    }

    sample_open(&job, &log);
    CHECK_NUMBER(log.job.id, 12);
    CHECK_TEXT(job_info_value(&log.job, "job_id"), "12.a=b\\x0ac");
    CHECK_TEXT(job_info_value(&log.job, "unprobed"), "it is static");
    CHECK_TEXT(job_info_value(&log.job, "missed_calls"), "6");
    CHECK_TEXT(job_info_value(&log.job, "folded_calls"), "40");
    log_close(&log);
}

TEST(no_mix_of_long_values_pushes_a_key_out)
{
    static const char *const counts[] = {"part_of", "missed_calls", "folded_calls",
                                         "untraced_calls"};
    const struct job_tally tally = {1, UINT64_MAX, UINT64_MAX, UINT64_MAX, {0}};
    char text[300] = "";

    for (size_t length = 1; length < sizeof text; length++) {
        struct job_facts facts = {.command = "app", .job_id = text, .unprobed = text};
        struct buffer region = {0};
        struct arena memory = {0};
        struct job_info info;

        text[length - 1] = length % 50 ? 'x' : '\n';
        facts.epoch = UINT32_MAX;
        facts.epoch_name = text;
        facts.key = UINT64_MAX;
        facts.is_partial_job = true;
        for (int label = 0; label < JOB_LABELS; label++)
            job_labels_set(&facts.labels, label, text);
        job_region_encode(&facts, &tally, &region);

        struct cursor in = cursor_over(region.bytes, region.size);

        REQUIRE(!region.failed && job_info_decode(&in, false, &memory, &info) == UCS_OK);
        CHECK_TEXT(info.command, "app");
        CU_ASSERT_PTR_NOT_NULL(job_info_value(&info, "unprobed"));
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            CHECK_TEXT(job_info_value(&info, counts[i]), "18446744073709551615");
        for (int label = 0; label < JOB_LABELS; label++)
            CHECK_TEXT(job_info_labels(&info).texts[label], job_info_value(&info, "array_task"));

        arena_free(&memory);
        buffer_free(&region);
    }
}

TEST(mounts_are_listed_once_and_end_at_white_space)
{
    struct sample_job job;
    struct log_reader log;

    sample_begin(&job);
    for (uint64_t pid = 1; pid <= 3; pid++) {
        sample_process(&job, pid, "app");
        sample_mount(&job, "/mnt/my disk", "fuse.my fs");
        sample_mount(&job, "/mnt", "ext4");
        sample_mount(&job, "/", "ext4");
        sample_mount(&job, "/a\tb", "");
    }

    sample_open(&job, &log);
    REQUIRE(count_mounts(&log.job) == 4);

    struct mounts mounts = {.of_job = log.job.mounts};

    CHECK_TEXT(mounts_find(&mounts, "/mnt2/f")->path, "/");
    mounts.as_darshan = true;
    CHECK_TEXT(mounts_find(&mounts, "/mnt2/f")->path, "/mnt");
    CHECK_TEXT(mounts_find(&mounts, "/mnt/my disk/f")->type, "fuse.my");
    CHECK_TEXT(mounts_find(&mounts, "/mnt/other")->path, "/mnt");
    CHECK_TEXT(mounts_find(&mounts, "/a\\x09b/f")->type, "unknown");
    CHECK_TEXT(mounts_find(&mounts, "/home")->path, "/");
    CU_ASSERT_PTR_NULL(mounts_find(&mounts, "<STDOUT>"));
    log_close(&log);
}

TEST(long_text_is_cut_to_fit_between_characters)
{
    static char accents[8001];
    struct sample_job job;
    struct log_reader log;

    for (size_t i = 0; i + 1 < sizeof accents; i++)
        accents[i] = "\xc3\xa9"[i % 2];

    sample_begin(&job);
    job.facts.command = job.facts.job_id = job.facts.unprobed = accents;
    sample_process(&job, 1, "app");
    for (unsigned i = 0; i < 500; i++) {
        char path[32];

        snprintf(path, sizeof path, "/mnt/volume-%u", i);
        sample_mount(&job, path, "nfs");
    }

    sample_open(&job, &log);
    CHECK_TEXT(strchr(log.job.command, '<') - 2, "\xc3\xa9<TRUNCATED>");
    CHECK_TEXT(strchr(job_info_value(&log.job, "job_id"), '<') - 2, "\xc3\xa9<TRUNCATED>");
    CU_ASSERT(strlen(log.job.command) >= 500);
    CU_ASSERT(count_mounts(&log.job) > 100);
    log_close(&log);
}

TEST(the_file_is_private_and_named_as_darshan_names_it)
{
    struct sample_job job;
    struct stat status;

    setenv("TZ", "UTC", 1);
    tzset();
    sample_begin(&job);
    job.facts.program = "-my app/\n";
    job.facts.job_id = "4711.pbs";
    sample_save(&job);

    const char *name = job.path + strlen(job.directory);

    CHECK_NUMBER(fnmatch("/ada__my_app___id4711-77_11-14-80000-[0-9]*_[1-9]*.darshan", name, 0), 0);
    REQUIRE(stat(job.path, &status) == 0);
    CHECK_NUMBER(status.st_mode & 077, 0);
    sample_remove(&job);
}

TEST(a_save_that_failed_leaves_nothing_and_can_be_tried_again)
{
    struct sample_job job;
    struct log_reader log;
    struct log_file file;
    char short_path[8];

    sample_begin(&job);
    sample_process(&job, 1, "app");
    sample_file(&job, &posix_class, "/data/a");
    sample_end_process(&job);

    CHECK_NUMBER(job_writer_save(job.writer, &job.facts, "/dev/null/log"), ENOTDIR);
    close(log_file_begin(&file, &job.facts, job.directory));
    CHECK_NUMBER(log_file_end(&file, 0, short_path, sizeof short_path), ENAMETOOLONG);

    sample_open(&job, &log);
    CU_ASSERT(log_can_decode_module(&log, LAYER_POSIX));
    CU_ASSERT(log_start_trailer(&log));
    log_close(&log);
}
