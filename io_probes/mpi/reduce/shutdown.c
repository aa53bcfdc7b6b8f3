#include "io_probes/mpi/reduce/shutdown.h"

#include "base/clock.h"
#include "base/id_table.h"
#include "base/listing.h"
#include "base/names.h"
#include "base/warn.h"
#include "io_probes/mpi/reduce/team.h"
#include "joblog/darshan/record.h"
#include "joblog/jobs/epochs.h"
#include "stats/schema/ledger.h"
#include "stats/schema/process.h"

#include <errno.h>
#include <stdio.h>

enum stage { SNAPSHOT, SHARED_FILES, JOB_WIDE, COMPRESS, WRITE, STAGES };

struct shutdown {
    struct team team;
    struct job_facts facts;
    struct buffer path;
    uint64_t mark_ns;
    int64_t stage_ns[STAGES];
};

static void end_stage(struct shutdown *work, enum stage stage)
{
    uint64_t now = clock_steady_ns();

    work->stage_ns[stage] += (int64_t)(now - work->mark_ns);
    work->mark_ns = now;
}

static void print_times(struct shutdown *work)
{
    static const char *const names[STAGES] = {"snapshot", "shared files", "job-wide counters",
                                              "compression", "writing"};

    team_combine(&work->team, work->team.mpi->max, work->stage_ns, STAGES);
    for (unsigned stage = 0; work->team.job->rank == 0 && stage < STAGES; stage++) {
        char seconds[32];

        snprintf(seconds, sizeof seconds, "%lld.%06lld",
                 (long long)(work->stage_ns[stage] / 1000000000),
                 (long long)(work->stage_ns[stage] / 1000 % 1000000));
        WARN("shutdown: ", names[stage], " took ", seconds, " s on the slowest rank");
    }
}

static struct job_writer *compress_rank(struct team *team, const struct job_facts *facts,
                                        const struct stats_entry *process,
                                        const struct stats_entry *job_wide)
{
    const struct mpi_job *job = team->job;
    struct job_writer *writer = team->error ? NULL : job_writer_create(facts->start_unix_ns);
    const struct buffer *pieces[JOB_PARTS];

    if (!writer)
        return NULL;

    /* The writer remembers if memory runs out. */
    if (job->rank == 0)
        job_writer_add_rank(writer, job_wide, RANK_SHARED, job->size);
    if (process)
        job_writer_add_rank(writer, process, job->rank, job->size);
    job_writer_finish(writer, facts->end_unix_ns, pieces);
    return writer;
}

/* `process` is NULL on a rank that has no part in this log. */
static bool write_log(struct shutdown *work, struct stats_entry *process,
                      const struct job_facts *facts)
{
    struct team *team = &work->team;
    struct stats_tree job_wide = {0};

    if (team->job->shares_records)
        shared_files_reduce(team, process);
    end_stage(work, SHARED_FILES);

    job_wide_reduce(team, process, &job_wide);
    end_stage(work, JOB_WIDE);

    struct job_writer *writer = compress_rank(team, facts, process, job_wide.root);
    end_stage(work, COMPRESS);

    bool is_written = joint_log_write(team, writer, facts, &work->path);

    job_writer_destroy(writer);
    stats_tree_free(&job_wide);
    end_stage(work, WRITE);
    return is_written;
}

/* Its name is that of the lowest rank that had it. One that never ended lasts until now. */
static bool write_epoch(struct shutdown *work, struct stats_entry *process, uint32_t number)
{
    const struct stats_entry *epoch =
        job_epoch_value(process, EPOCH_START) ? stats_entry_child(process, &epoch_class) : NULL;
    struct team *team = &work->team;
    struct job_facts facts = work->facts;
    struct buffer name = {0};
    int64_t end = (int64_t)stats_entry_value(epoch, &epoch_class, EPOCH_END);
    int64_t largest[] = {
        epoch ? -(int64_t)stats_entry_value(epoch, &epoch_class, EPOCH_START) : INT64_MIN,
        epoch && !end ? (int64_t)facts.end_unix_ns : end,
        epoch ? -team->job->rank : 1 - team->job->size,
    };

    if (epoch)
        buffer_add_text(&name, epoch->name);
    team_combine(team, team->mpi->max, largest, COUNT_OF(largest));

    bool is_written = team_broadcast(team, &name, (int)-largest[2]);

    facts.epoch = number;
    facts.job_start_unix_ns = facts.start_unix_ns;
    facts.epoch_name = buffer_text(&name);
    if (largest[0] != INT64_MIN) {
        facts.start_unix_ns = (uint64_t)-largest[0];
        facts.end_unix_ns = (uint64_t)largest[1];
    }
    is_written = is_written && write_log(work, process, &facts);
    buffer_free(&name);
    return is_written;
}

static bool list_epochs(struct id_table *by_number, struct process_trees *trees)
{
    if (!job_epochs_complete(trees))
        return false;

    JOB_EACH_EPOCH (process, trees) {
        union id_value *place = id_table_place(by_number, job_epoch_value(process, EPOCH_NUMBER));

        if (!place)
            return false;
        place->pointer = process;
    }
    return true;
}

/* The job's own comes last: it takes things out of the tree that the epochs need, and it is what
 * tells that all went well. */
static bool write_logs(struct shutdown *work, struct process_trees *trees)
{
    uint32_t own_epochs = work->team.error ? 0 : job_epoch_count(trees);
    int64_t largest[] = {own_epochs, (int64_t)clock_unix_ns()};
    struct id_table epochs = {0};

    if (own_epochs && !list_epochs(&epochs, trees))
        team_fail(&work->team, ENOMEM);

    bool is_written = team_agrees_on(&work->team, largest, COUNT_OF(largest));

    work->facts.end_unix_ns = (uint64_t)largest[1];
    for (uint32_t number = 1; is_written && number <= largest[0]; number++)
        is_written = write_epoch(work, id_table_get(&epochs, number).pointer, number);
    id_table_free(&epochs);
    return is_written && write_log(work, trees->whole.root, &work->facts);
}

/* The tree has only the present program so far. */
static void describe(struct shutdown *work, struct stats_tree *tree, struct buffer *command)
{
    const struct mpi_job *job = work->team.job;
    struct stats_entry *program = stats_entry_child(tree->root, &process_class);

    if (program) {
        program->values[PROCESS_ENDING] = PROCESS_FINALIZED;
        program->values[PROCESS_END] = clock_unix_ns();
    }

    ledger_complete(tree->root);

    /* Rank 0 alone names and makes the file, so the others need not ask a name service. */
    if (job->rank == 0)
        job_facts_from_environment(&work->facts, job->settings);
    work->facts.command = job->rank == 0 ? own_command_line(command) : program_invocation_name;
    work->facts.program = program_invocation_short_name;
    work->facts.pid = job->first_pid;
    work->facts.key = job->key;
    work->facts.start_unix_ns = job->start_unix_ns;
    work->facts.hints = job->settings->mpi_log_hints;
}

EXPORTED mpi_shutdown_function iotree_mpi_shutdown;

bool iotree_mpi_shutdown(const struct mpi_job *job, struct process_trees *trees, uint64_t began_ns)
{
    const struct mpi *mpi = job->mpi;
    struct shutdown work = {.team = {.mpi = mpi, .job = job}, .mark_ns = began_ns};
    struct buffer command = {0};
    struct buffer taken = {0};

    warn_route = *job->warn_route;
    if (mpi->Comm_dup(mpi->world, &work.team.comm) != MPI_OK)
        return false;
    mpi->Comm_set_errhandler(work.team.comm, mpi->errors_return);

    if (trees->whole.root)
        describe(&work, &trees->whole, &command);
    if (!trees->whole.root || job_family_gather(job->settings->job, trees, &taken) != UCS_OK)
        team_fail(&work.team, ENOMEM);
    end_stage(&work, SNAPSHOT);

    bool is_written = write_logs(&work, trees);

    if (is_written)
        job_family_logged(job->settings->job, &taken, buffer_text(&work.path));
    else if (job->rank == 0)
        WARN("the ranks can't write one log in ", job->settings->log_dir, " (",
             error_text(work.team.error), "): each keeps its counts for a log of its own");
    if (job->prints_times)
        print_times(&work);

    mpi->Comm_free(&work.team.comm);
    buffer_free(&work.path);
    buffer_free(&command);
    buffer_free(&taken);
    return is_written;
}
