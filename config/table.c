#include "config/table.h"

#define X(name, field, type, preset, help) \
    {SETTING_PREFIX #name, offsetof(struct settings, field), &type##_type, preset, help},

/* A new setting is a row here and a field in struct settings. config/types.h lists the types, and
 * `iotree config --markdown` prints the table for docs/settings.md. */
/* clang-format off */
const struct setting setting_table[] = {
/*  name               field              type          default     help */
X(LOG_DIR,           log_dir,           folder,       ".",        "where logs go")
X(SPOOL_DIR,         spool_dir,         folder,       "/dev/shm", "where live counters are kept")
X(LOG_NAME,          log_name,          name,         "",
  "the log's exact name, in place of Darshan's naming; within LOG_DIR unless it is absolute")
X(LOG_BY_DATE,       log_by_date,       switch,       "no",       "put logs in YEAR/MONTH/DAY")
X(LOG_GROUP,         log_group,         group,        "",         "the group that may read logs")
X(JOB_ID_VARIABLE,   job_id_variable,   name,         "",         "the variable with the job's id")
X(MODULES,           modules,           modules,      "all",
  "what is counted: posix, stdio, mpiio, hdf5, pnetcdf, lustre, heatmap or all; ! leaves one out")
X(INCLUDE,           include,           path_globs,   "",         "paths that are never folded")
X(EXCLUDE,           exclude,           path_globs,   "",         "paths folded under system")
X(MEMORY_LIMIT,      memory_limit,      bytes,        "256M",     "room for a process's counters")
X(TRACE,             trace,             trace_paths,  "",
  "keep every POSIX and MPI-IO read and write: yes, or (as --trace=GLOB) the paths to trace")
X(TRACE_LIMIT,       trace_limit,       bytes,        "256M",     "room for a process's trace")
X(OBSERVE,           observe,           switch,       "yes",
  "have iotree run watch through /proc what the job waits for")
X(CALL_SITES,        call_sites,        switch,       "yes",
  "sample the program's stacks, to find the lines that its calls come from")
X(UCX,               ucx,               switch,       "no",
  "have iotree run put into the log the counters of a UCX that is built with statistics")
X(DISABLE,           disable,           switch,       "no",       "count nothing")
X(SKIP,              skip,              programs,     "",
  "programs that are not counted, by name or path")
X(MIN_RANKS,         min_ranks,         count,        "1",
  "under plain preloading, jobs with fewer ranks are not counted")
X(MPI_REDUCE,        mpi_reduce,        switch,       "yes",
  "write the job's log in MPI_Finalize; with no, iotree makes no collective call")
X(MPI_SHARED_RECORDS, mpi_shared_records, switch,     "yes",
  "merge the records of a file that every rank used into one")
X(MPI_LOG_HINTS,     mpi_log_hints,     hints,        "romio_no_indep_rw=true;cb_nodes=4",
  "the MPI-IO hints that the log is written with")
X(MPI_TIMING,        mpi_timing,        switch,       "no",
  "print the time of each phase of writing the log in MPI_Finalize")
X(STATS_DEST,        stats_dest,        destinations, "",
  "where dumps go: stdout, stderr, file:NAME or udp:HOST[:PORT], then :text, :json, :bin or :ucx")
X(STATS_TRIGGER,     stats_trigger,     triggers,     "exit",
  "when to dump: exit, timer:INTERVAL, signal:SIG or none")
X(STATS_FILTER,      stats_filter,      globs,        "",
  "the counters in a dump, by name or class.name; ! leaves some out; all if empty")
X(STATS_FORMAT,      stats_format,      grouping,     "full",
  "how a dump groups nodes: full, agg or summary")
X(STATS_FREED_LIMIT, stats_freed_limit, count,        "16384",    "freed nodes kept by name")
X(CONFIG,            config,            file,         "",         "a file of KEY=VALUE settings")
X(SITE_CONFIG,       site_config,       file,         "",
  "another such file, which that of CONFIG beats")
};
/* clang-format on */

const size_t setting_count = COUNT_OF(setting_table);
_Static_assert(COUNT_OF(setting_table) <= MOST_SETTINGS, "MOST_SETTINGS is too small");

const char *setting_alias(const struct setting *setting)
{
    struct span name = span_of(setting_name(setting));

    return span_take(&name, "STATS_") ? name.start : NULL;
}

const struct setting *setting_find(struct span name)
{
    for (size_t i = 0; i < setting_count; i++) {
        const struct setting *setting = &setting_table[i];
        const char *alias = setting_alias(setting);

        if (span_is(name, setting_name(setting)) || (alias && span_is(name, alias)))
            return setting;
    }
    return NULL;
}

/* The fewest letters to add, drop or change. */
static size_t edit_distance(struct span typed, const char *name)
{
    size_t length = strnlen(name, LONGEST_SETTING_NAME);
    size_t row[LONGEST_SETTING_NAME + 1];

    for (size_t j = 0; j <= length; j++)
        row[j] = j;

    for (size_t i = 0; i < typed.length; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (span_plain_letter(typed.start[i]) != name[j - 1]);
            size_t added_or_dropped = MIN(row[j], row[j - 1]) + 1;

            diagonal = row[j];
            row[j] = MIN(changed, added_or_dropped);
        }
    }
    return row[length];
}

const struct setting *setting_nearest(struct span name)
{
    const struct setting *nearest = NULL;
    size_t least = name.length / 2 + 1;

    for (size_t i = 0; i < setting_count && name.length <= LONGEST_SETTING_NAME; i++) {
        const char *alias = setting_alias(&setting_table[i]);
        size_t distance = edit_distance(name, setting_name(&setting_table[i]));
        size_t to_alias = alias ? edit_distance(name, alias) : SIZE_MAX;

        distance = MIN(distance, to_alias);
        if (distance < least) {
            least = distance;
            nearest = &setting_table[i];
        }
    }
    return nearest;
}
