/* Follows the spools of one job's folder, and remembers those that have ended or are gone. */
#ifndef IOTREE_CLI_TOP_FOLLOWED_H
#define IOTREE_CLI_TOP_FOLLOWED_H

#include "base/id_table.h"
#include "cli/top/program.h"
#include "joblog/jobs/pack.h"

struct followed_process {
    uint64_t identity;
    struct program *first;
};

/* All zeros but for `path`, which it owns, is a new one. */
struct followed_folder {
    char *path;
    struct followed_process *processes;
    size_t count;
    size_t unreadable; /* spools */
    uint64_t job_key;  /* which it shares with the other folders of its job; 0 if it has none */
    bool has_life;

    struct followed_spool *spools;
    struct id_table known_names;
    struct id_table process_by_pid; /* places in `processes`, from 1 */
    struct pack pack;
    size_t pack_end;
};

/* Reads the spools that are new or still running. An ended one costs only its name. */
void followed_update(struct followed_folder *folder);
void followed_free(struct followed_folder *folder);

#endif
