#include "joblog/analysis/analysis.h"
#include "test/joblog/sample_job.h"

#include <math.h>

/* A process with pid 7 that reads its file for two seconds. */
static void add_reader(struct sample_job *job, const char *name, const char *file,
                       bool is_in_a_thread)
{
    sample_process(job, 7, "app");
    job->process.root->name = name;

    uint64_t *ledger = sample_add(job, job->program, &ledger_class, "")->values;
    uint64_t *row = sample_file(job, &posix_class, file);

    row[POSIX_READS] = row[POSIX_BYTES_READ] = 1;
    row[POSIX_F_READ_TIME] = ledger[LEDGER_CALL_TIME] = 2 * NS_PER_SECOND;
    ledger[LEDGER_THREAD_CALL_TIME] = is_in_a_thread ? ledger[LEDGER_CALL_TIME] : 0;
}

TEST(processes_of_two_hosts_are_told_apart_though_they_have_one_pid)
{
    static struct analysis analysis;
    struct sample_job job;

    sample_begin(&job);
    add_reader(&job, "east:7", "/data/by-main", false);
    add_reader(&job, "west:7", "/data/by-thread", true);
    sample_save(&job);
    REQUIRE(analysis_open(&analysis, job.path, NULL));
    sample_remove(&job);

    CHECK_NUMBER(llround(usage_find_file(&analysis.usage, "/data/by-main")->loss.lead_seconds), 2);
    CHECK_NUMBER(llround(usage_find_file(&analysis.usage, "/data/by-thread")->loss.lead_seconds),
                 0);
    analysis_close(&analysis);
}
