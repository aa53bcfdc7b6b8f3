#include "base/listing.h"
#include "cli/command.h"
#include "joblog/jobs/join.h"
#include "test/fuzz/fuzz.h"

#include <getopt.h>

static void run(int (*command)(int, char **), const char *option, const char *path)
{
    char *arguments[] = {"command", (char *)option, (char *)path, NULL};

    optind = 0;

    int status = command(3, arguments);

    INSIST(status == EXIT_SUCCESS || status == EXIT_FAILURE);
}

static void merge(const char *path)
{
    struct joined_job job = {0};
    struct buffer paths = {0};

    strings_add(&paths, path);
    if (join_logs(&job, &paths, JOIN_BY_JOB)) {
        struct job_writer *writer = job_writer_create(job.facts.start_unix_ns);

        INSIST(writer);
        roster_write(&job.roster, 0, writer);
        job_writer_destroy(writer);
    }
    join_free(&job);
    buffer_free(&paths);
}

void fuzz_use_log(const char *path)
{
    run(parse_command, "--all", path);
    run(parse_command, "--dxt", path);
    run(parse_command, "--csv", path);
    run(summary_command, "--", path);
    run(parse_command, "--trace-events", path);
    run(summary_command, "--json", path);
    run(summary_command, "--full", path);
    run(show_command, "--", path);
    run(show_command, "--by=process", path);
    run(show_command, "--by=file", path);
    run(show_command, "--by=phase", path);
    run(show_command, "--by=dataset", path);
    run(show_command, "--by=site", path);
    run(show_command, "--format=folded", path);
    merge(path);
}
