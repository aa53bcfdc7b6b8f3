#include "joblog/analysis/profile.h"
#include "stats/missing.h"
#include "stats/schema/mpiio.h"
#include "test/joblog/sample_job.h"

#include <signal.h>

/* Gives the busiest process's share of the run. */
static double read_profile(struct sample_job *job, struct profile *profile,
                           const struct path_filter *filter)
{
    struct log_reader log;

    sample_open(job, &log);
    REQUIRE(profile_read(profile, &log, filter));

    double share = profile_io_share(profile, &log.job);

    log_close(&log);
    return share;
}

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

static bool starts_with(const char *path, const void *prefix)
{
    return strncmp(path, prefix, strlen(prefix)) == 0;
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
    struct profile profile;

    sample_begin(&job);
    sample_process(&job, 1, "aggregator");
    add_mpi_read(&job, "/data/both", 500, 3);
    add_read(&job, "/data/both", 1000, 2);
    add_mpi_read(&job, "/data/only-mpi", 30, 10);
    add_read(&job, "/data/only-posix", 4, 100);
    sample_process(&job, 2, "other");
    add_mpi_read(&job, "/data/both", 500, 3);
    read_profile(&job, &profile, NULL);

    CHECK_NUMBER(profile.layers[LAYER_MPIIO][TRAFFIC_BYTES_READ], 1030);
    CHECK_NUMBER(profile.layers[LAYER_POSIX][TRAFFIC_BYTES_READ], 1004);
    CHECK_NUMBER(profile.files.root->values[TRAFFIC_FILES], 3);
    CHECK_NUMBER(profile.files.root->values[TRAFFIC_BYTES_READ], 1034);
    CHECK_NUMBER(profile.files.root->values[TRAFFIC_READ_TIME], 116 * NS_PER_SECOND);
    CHECK_NUMBER(profile.busiest.ns, 113 * NS_PER_SECOND);
    profile_free(&profile);
}

TEST(a_file_counts_once_however_many_ranks_and_layers_used_it)
{
    struct sample_job job;
    struct profile profile;

    sample_begin(&job);
    for (uint64_t pid = 1; pid <= 3; pid++) {
        sample_process(&job, pid, "app");
        add_read(&job, "/data/a", 1000, 2);
        sample_file(&job, &stdio_class, "/data/a")[STDIO_BYTES_WRITTEN] = 10;
    }
    read_profile(&job, &profile, NULL);

    CHECK_NUMBER(profile.layers[LAYER_POSIX][TRAFFIC_FILES], 1);
    CHECK_NUMBER(profile.layers[LAYER_STDIO][TRAFFIC_FILES], 1);
    CHECK_NUMBER(profile.layers[LAYER_STDIO][TRAFFIC_BYTES_WRITTEN], 30);
    CU_ASSERT_EQUAL(traffic_read_rate(profile.layers[LAYER_POSIX]), 500);
    CHECK_NUMBER(profile.files.root->values[TRAFFIC_FILES], 1);
    CHECK_NUMBER(traffic_bytes(profile.files.root->values), 3030);
    profile_free(&profile);
}

TEST(the_share_of_the_run_is_the_busiest_processes_with_its_system_time)
{
    struct sample_job job;
    struct profile profile;

    sample_begin(&job);
    sample_process(&job, 1, "most-in-files");
    add_read(&job, "/data/a", 1, 4);
    sample_process(&job, 2, "/usr/bin/most-in-all -o /data/b");
    add_read(&job, "/data/b", 1, 2);
    add_read(&job, "/data/c", 1, 1);
    add_system_time(&job, 2);
    sample_process(&job, 3, "most-in-system");
    add_system_time(&job, 3);

    CU_ASSERT_EQUAL(read_profile(&job, &profile, NULL), 0.5);
    CHECK_NUMBER(profile.busiest.rank, 1);
    CHECK_TEXT(profile.busiest.note.program, "most-in-all");
    CHECK_NUMBER(traffic_calls(profile.system.root->values), 14);
    CHECK_NUMBER(traffic_time(profile.layers[LAYER_POSIX]), 7 * NS_PER_SECOND);
    profile_free(&profile);
}

TEST(a_shared_record_costs_a_rank_the_slowest_ranks_time)
{
    struct record record = {.module = &modules[LAYER_POSIX], .rank = RANK_SHARED};

    record.columns[POSIX_F_WRITE_TIME].real = 8;
    record.columns[POSIX_F_SLOWEST_RANK_TIME].real = 3;
    CHECK_NUMBER(traffic_rank_time(&record), 3 * NS_PER_SECOND);
}

TEST(what_darshan_did_not_measure_adds_nothing)
{
    struct record record = {.module = &modules[LAYER_POSIX]};
    uint64_t traffic[TRAFFIC_COUNTERS_COUNT] = {0};

    record.columns[POSIX_MMAPS].integer = -1;
    record.columns[POSIX_F_META_TIME].real = -1;
    traffic_add_record(traffic, &record);
    CHECK_NUMBER(traffic_calls(traffic), 0);
    CHECK_NUMBER(traffic_time(traffic), 0);
}

TEST(a_process_ends_as_its_last_program_does)
{
    struct sample_job job;
    struct profile profile;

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
    read_profile(&job, &profile, NULL);

    CHECK_NUMBER(profile.processes.total, 5);
    for (unsigned outcome = 0; outcome < OUTCOMES; outcome++)
        CHECK_NUMBER(profile.processes.counts[outcome], 1);
    CHECK_TEXT(profile.processes.first[OUTCOME_SUCCEEDED].program, "true");
    CHECK_NUMBER(profile.processes.first[OUTCOME_KILLED].pid, 3);
    CHECK_NUMBER(profile.processes.first[OUTCOME_KILLED].status, SIGSEGV);
    profile_free(&profile);
}

TEST(what_the_totals_leave_out_is_reported)
{
    struct sample_job job;
    struct profile profile;

    sample_begin(&job);
    job.facts.unprobed = "it is static";
    for (uint64_t pid = 1; pid <= 2; pid++) {
        sample_process(&job, pid, "app");
        sample_add(&job, job.process.root, &stats_missing_class, "")->values[MISSING_CALLS] = 3;
        sample_file(&job, &posix_class, "/data/mapped")[POSIX_MMAPS] = 5;
        job.mount->values[MOUNT_FOLDED_CALLS] = 20;
    }
    read_profile(&job, &profile, NULL);

    CHECK_TEXT(profile.unprobed, "it is static");
    CHECK_NUMBER(profile.processes.total, 2);
    CHECK_NUMBER(profile.missed_calls, 6);
    CHECK_NUMBER(profile.folded_calls, 40);
    CHECK_NUMBER(profile.mapped_files, 1);
    profile_free(&profile);
}

TEST(a_filter_leaves_other_files_out_of_every_total)
{
    const struct path_filter filter = {starts_with, "/in/"};
    struct sample_job job;
    struct profile profile;

    sample_begin(&job);
    sample_process(&job, 1, "app");
    add_read(&job, "/in/a", 100, 1);
    add_read(&job, "/out/b", 20, 1);
    add_system_time(&job, 1);
    read_profile(&job, &profile, &filter);

    CHECK_NUMBER(traffic_bytes(profile.files.root->values), 100);
    CHECK_NUMBER(traffic_bytes(profile.layers[LAYER_POSIX]), 100);
    CU_ASSERT_PTR_NULL(profile.system.root->first_child);
    profile_free(&profile);
}
