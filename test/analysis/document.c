/* The totals of made-up jobs of ten seconds. */
#include "stats/missing.h"
#include "stats/schema/hdf5.h"
#include "stats/schema/mpiio.h"
#include "stats/schema/record_id.h"
#include "test/analysis/sample_document.h"

#include <signal.h>

static void add_read(struct sample_job *job, const char *name, uint64_t bytes, uint64_t seconds)
{
    uint64_t *row = sample_file(job, &posix_class, name);

    row[POSIX_READS] = 1;
    row[POSIX_BYTES_READ] = bytes;
    row[POSIX_F_READ_TIME] = seconds * NS_PER_SECOND;
}

static void add_system_time(struct sample_job *job, uint64_t seconds)
{
    struct stats_entry *system = sample_add(job, job->process.root, &system_class, "");
    uint64_t *row = sample_add(job, system, &posix_class, "/usr")->values;

    row[POSIX_STATS] = 7;
    row[POSIX_F_META_TIME] = seconds * NS_PER_SECOND;
}

static bool is_under(const char *path, const void *prefix)
{
    return starts_with(path, prefix);
}

static void add_mpi_read(struct sample_job *job, const char *name, uint64_t bytes, uint64_t seconds)
{
    uint64_t *row = sample_file(job, &mpiio_class, name);

    row[MPIIO_COLL_READS] = 1;
    row[MPIIO_BYTES_READ] = bytes;
    row[MPIIO_F_READ_TIME] = seconds * NS_PER_SECOND;
}

TEST(mpi_io_and_the_posix_calls_beneath_it_count_once)
{
    struct sample_job job;

    sample_begin(&job);
    sample_process(&job, 1, "aggregator");
    add_mpi_read(&job, "/data/both", 500, 3);
    add_read(&job, "/data/both", 1000, 2);
    add_mpi_read(&job, "/data/only-mpi", 30, 10);
    add_read(&job, "/data/only-posix", 4, 100);
    sample_process(&job, 2, "other");
    add_mpi_read(&job, "/data/both", 500, 3);
    make_document(&job, NULL);

    CHECK_NUMBER(NUMBER("/layers/mpiio/bytes_read"), 1030);
    CHECK_NUMBER(NUMBER("/layers/posix/bytes_read"), 1004);
    CHECK_NUMBER(NUMBER("/total/files"), 3);
    CHECK_NUMBER(NUMBER("/total/bytes_read"), 1034);
    CHECK_NUMBER(NUMBER("/total/read_time"), 116);
    CHECK_NUMBER(NUMBER("/busiest_process/io_time"), 113);
}

TEST(a_file_counts_once_however_many_ranks_and_layers_used_it)
{
    struct sample_job job;

    sample_begin(&job);
    for (uint64_t pid = 1; pid <= 3; pid++) {
        sample_process(&job, pid, "app");
        add_read(&job, "/data/a", 1000, 2);
        sample_file(&job, &stdio_class, "/data/a")[STDIO_BYTES_WRITTEN] = 10;
    }
    make_document(&job, NULL);

    CHECK_NUMBER(NUMBER("/layers/posix/files"), 1);
    CHECK_NUMBER(NUMBER("/layers/stdio/files"), 1);
    CHECK_NUMBER(NUMBER("/layers/stdio/bytes_written"), 30);
    CHECK_SECONDS(REAL("/layers/posix/read_rate"), 1500);
    CHECK_NUMBER(NUMBER("/total/files"), 1);
    CHECK_NUMBER(NUMBER("/total/bytes_read") + NUMBER("/total/bytes_written"), 3030);
}

TEST(the_share_of_the_run_is_the_busiest_processes_with_its_system_time)
{
    struct sample_job job;

    sample_begin(&job);
    sample_process(&job, 1, "most-in-files");
    add_read(&job, "/data/a", 1, 4);
    sample_process(&job, 2, "/usr/bin/most-in-all -o /data/b");
    add_read(&job, "/data/b", 1, 2);
    add_read(&job, "/data/c", 1, 1);
    add_system_time(&job, 2);
    sample_process(&job, 3, "most-in-system");
    add_system_time(&job, 3);

    make_document(&job, NULL);
    CU_ASSERT_EQUAL(REAL("/busiest_process/io_share"), 0.5);
    CHECK_NUMBER(NUMBER("/busiest_process/rank"), 1);
    CHECK_TEXT(TEXT("/busiest_process/program"), "most-in-all");
    CHECK_NUMBER(NUMBER("/layers/system/other_calls"), 14);
    CHECK_NUMBER(NUMBER("/layers/posix/read_time"), 7);
}

TEST(a_shared_record_costs_the_job_its_slowest_ranks_time)
{
    struct sample_job job;

    sample_begin(&job);
    for (uint64_t pid = 1; pid <= 4; pid++) {
        sample_process(&job, pid, "app");
        sample_mount(&job, "/", "ext4");
    }

    uint64_t *row = sample_file(&job, &posix_class, "/data/a");

    row[POSIX_SHARED_RANKS] = 4;
    row[POSIX_BYTES_WRITTEN] = 600;
    row[POSIX_F_WRITE_TIME] = 8 * NS_PER_SECOND;
    row[POSIX_F_SLOWEST_RANK_TIME] = 3 * NS_PER_SECOND;
    make_document(&job, NULL);

    CHECK_SECONDS(REAL("/io_time"), 3);
    CHECK_SECONDS(REAL("/busiest_process/io_time"), 3);
    CHECK_SECONDS(REAL("/layers/posix/write_rate"), 200);
    CHECK_SECONDS(REAL("/layers/posix/write_time"), 8);
    CHECK_NUMBER(NUMBER("/layers/posix/counters/POSIX_SHARED_RANKS"), 4);
}

TEST(a_rate_is_what_the_processes_got_together)
{
    for (uint64_t in_turn = 0; in_turn <= 1; in_turn++) {
        struct sample_job job;

        sample_begin(&job);
        for (uint64_t i = 0; i < 4; i++) {
            char name[] = {'/', 'd', '/', (char)('a' + i), '\0'};

            sample_process(&job, 1 + i, "app");
            job.program->values[PROCESS_START] = SAMPLE_START + in_turn * 2 * i * NS_PER_SECOND;
            job.program->values[PROCESS_END] =
                job.program->values[PROCESS_START] + 2 * NS_PER_SECOND;
            add_read(&job, name, 1000, 1);
        }
        make_document(&job, NULL);

        CHECK_SECONDS(REAL("/layers/posix/read_rate"), in_turn ? 1000 : 4000);
        CHECK_SECONDS(REAL("/stack/0/bandwidth"), in_turn ? 1000 : 4000);
        CHECK_SECONDS(REAL("/busiest_directories/0/read_rate"), in_turn ? 1000 : 4000);
        CHECK_SECONDS(REAL("/busiest_files/0/read_rate"), 1000);
    }
}

TEST(the_verdict_the_busiest_process_and_the_file_agree_on_a_librarys_time)
{
    struct sample_job job;

    sample_begin(&job);
    sample_process(&job, 1, "app");
    add_read(&job, "/data/a.h5", 1000, 1);
    sample_file(&job, &h5f_class, "/data/a.h5")[H5F_F_META_TIME] = 2 * NS_PER_SECOND;

    uint64_t *dataset = sample_file(&job, &h5d_class, "/data/a.h5:/x");

    dataset[H5D_FILE_REC_ID] = record_id("/data/a.h5", strlen("/data/a.h5"));
    dataset[H5D_BYTES_READ] = 3000;
    dataset[H5D_F_READ_TIME] = 6 * NS_PER_SECOND;
    make_document(&job, NULL);

    CHECK_SECONDS(REAL("/io_share"), 0.8);
    CHECK_SECONDS(REAL("/busiest_process/io_share"), 0.8);
    CHECK_SECONDS(REAL("/busiest_files/0/io_time"), 8);
    CHECK_TEXT(TEXT("/stack/1/name"), "HDF5");
    CHECK_SECONDS(REAL("/stack/1/io_time"), 8);
    CHECK_NUMBER(NUMBER("/total/bytes_read"), 1000);
    CHECK_NUMBER(NUMBER("/total/files"), 1);
}

TEST(a_log_without_records_is_no_all_clear)
{
    for (uint64_t has_system_calls = 0; has_system_calls <= 1; has_system_calls++) {
        struct sample_job job;

        sample_begin(&job);
        sample_process(&job, 1, "app");
        if (has_system_calls)
            add_system_time(&job, 0);
        make_document(&job, NULL);
        CU_ASSERT(starts_with(TEXT("/verdict"), "Nothing was recorded"));
    }
}

TEST(a_process_ends_as_its_last_program_does)
{
    struct sample_job job;

    sample_begin(&job);
    sample_process(&job, 1, "sh");
    job.program->values[PROCESS_ENDING] = PROCESS_UNSEEN;
    sample_add(&job, job.process.root, &process_class, "true")->values[PROCESS_ENDING] =
        PROCESS_EXITED;
    sample_process(&job, 2, "false");
    job.program->values[PROCESS_STATUS] = 1;
    sample_process(&job, 3, "crash");
    job.program->values[PROCESS_ENDING] = PROCESS_KILLED;
    job.program->values[PROCESS_STATUS] = SIGSEGV;
    sample_process(&job, 4, "daemon");
    job.program->values[PROCESS_ENDING] = PROCESS_RUNNING;
    sample_process(&job, 5, "lost");
    job.program->values[PROCESS_ENDING] = PROCESS_UNSEEN;
    make_document(&job, NULL);

    CHECK_NUMBER(NUMBER("/processes/total"), 5);
    CHECK_NUMBER(NUMBER("/processes/succeeded"), 1);
    CHECK_NUMBER(NUMBER("/processes/failed"), 1);
    CHECK_NUMBER(NUMBER("/processes/killed"), 1);
    CHECK_NUMBER(NUMBER("/processes/unseen"), 1);
    CHECK_NUMBER(NUMBER("/processes/running"), 1);
    CHECK_TEXT(TEXT("/process_examples/succeeded/program"), "true");
    CHECK_NUMBER(NUMBER("/process_examples/killed/pid"), 3);
    CHECK_NUMBER(NUMBER("/process_examples/killed/status"), SIGSEGV);
}

TEST(what_the_totals_leave_out_is_reported)
{
    struct sample_job job;

    sample_begin(&job);
    job.facts.unprobed = "it is static";
    for (uint64_t pid = 1; pid <= 2; pid++) {
        sample_process(&job, pid, "app");
        sample_add(&job, job.process.root, &stats_missing_class, "")->values[MISSING_CALLS] = 3;
        sample_file(&job, &posix_class, "/data/mapped")[POSIX_MMAPS] = 5;
        job.mount->values[MOUNT_FOLDED_CALLS] = 20;
    }
    make_document(&job, NULL);

    CHECK_TEXT(TEXT("/unprobed"), "it is static");
    CHECK_NUMBER(NUMBER("/processes/total"), 2);
    CHECK_NUMBER(NUMBER("/missed_calls"), 6);
    CHECK_NUMBER(NUMBER("/folded_calls"), 40);
    CHECK_NUMBER(NUMBER("/mapped_files"), 1);
}

TEST(a_filter_leaves_other_files_out_of_every_total)
{
    const struct path_filter filter = {is_under, "/in/"};
    struct sample_job job;

    sample_begin(&job);
    sample_process(&job, 1, "app");
    add_read(&job, "/in/a", 100, 1);
    add_read(&job, "/out/b", 20, 1);
    add_system_time(&job, 1);
    make_document(&job, &filter);

    CHECK_NUMBER(NUMBER("/total/bytes_read"), 100);
    CHECK_NUMBER(NUMBER("/layers/posix/bytes_read"), 100);
    CHECK_NUMBER(NUMBER("/layers/system/other_calls"), 0);
}
