/* What `top` shows: jobs, their processes and their files, with rates and a short history; and the
 * phases of the first two (phases.h).
 *
 * A feed reports every row in every sample, between model_begin and model_end. Rows that it
 * leaves out are dropped, so a pointer to a row lasts until the next model_end. */
#ifndef IOTREE_CLI_TOP_MODEL_H
#define IOTREE_CLI_TOP_MODEL_H

#include "base/id_table.h"
#include "stats/tree.h"

/* A row of LEVEL_PHASES only holds those of a job or a process, and is not among its children. */
enum level { LEVEL_ALL, LEVEL_JOB, LEVEL_PROCESS, LEVEL_FILE, LEVEL_PHASES, LEVEL_PHASE };
enum row_state { ROW_RUNNING, ROW_SILENT, ROW_FINISHED };
enum amount { BYTES_READ, BYTES_WRITTEN, CALLS, AMOUNTS };
enum { HISTORY_LENGTH = 32, NO_RANK = -1 };

struct reading {
    uint64_t totals[AMOUNTS];
    uint64_t taken_ns; /* since 1970, on the clock of the process's host */
    uint64_t start_ns; /* when the totals were zero; 0 if that isn't known */
};

struct row {
    struct row *parent;
    struct row **children;
    size_t count;
    size_t room;
    uint64_t key;    /* no other row of the model has it */
    uint64_t sample; /* the last that reported it */
    enum level level;
    enum row_state state;

    char *id;   /* a job's id, a process's HOST:PID, a file's layer */
    char *name; /* a command or a path */
    int64_t rank;
    size_t running; /* how many of its children are */

    char *phase;        /* that a job or a process is in now, or "" */
    struct row *phases; /* NULL until model_phases_of makes it */

    /* Of a phase, which is running while it is open. */
    uint64_t times;
    uint64_t ns;
    uint64_t summed; /* the sample that those are of */

    struct reading reading;
    double rates[AMOUNTS];
    float history[HISTORY_LENGTH][AMOUNTS]; /* of the rates, oldest first */
};

/* All zeros is an empty one. */
struct model {
    struct row all;
    struct id_table rows; /* by key */
    uint64_t sample;
    uint64_t sampled_ns; /* on the steady clock */
    uint64_t gap_ns;     /* since the sample before; 0 in the first */

    /* What the latest sample lacks. */
    uint64_t missed_calls;
    size_t unreadable_spools;
    uint64_t unsent_phases;
    bool has_filters;

    bool has_phases;

    /* Files get rows for this process only, or for all that haven't finished. Phases get
     * rows for this process, and for every job. */
    uint64_t opened_key;
    bool wants_all_files;
};

/* What a sender's entry (stats/schema/live.h) says, kept small. All zeros is one that hasn't been
 * read. */
struct program {
    struct program *next; /* that the same process ran */
    char *process;        /* HOST:PID */
    char *command;
    int64_t rank;
    enum row_state state;
    struct reading reading;
    uint64_t missed_calls;
    bool is_filtered;
    struct program_file *files;
    struct program_phase *phases;
    const struct program_phase *current_phase;
    uint64_t unsent_phases;
};

/* Ends the program with a message if `memory` is NULL, and else gives it. */
void *needed(void *memory);

uint64_t identity_of(const char *name);

void model_begin(struct model *model);
void model_end(struct model *model);

/* What the latest sample is known to lack, valid until the next call; NULL if nothing. */
const char *model_caveat(const struct model *model);

/* Reports the child that `identity` tells from its siblings, adding it if it is new. */
struct row *model_report(struct model *model, struct row *parent, uint64_t identity);

/* NULL if it was dropped. The key 0 is that of `all`. */
struct row *model_find(struct model *model, uint64_t key);

/* The parent of a job's or a process's phases. */
struct row *model_phases_of(struct row *owner);

/* The texts are copied. */
void row_describe(struct row *row, const char *id, const char *name);
void row_set_phase(struct row *row, const char *phase);

/* Replaces all but `next`, and borrows nothing. */
void program_read(struct program *program, const struct stats_entry *sender);
void program_free(struct program *program);

/* Reports a process of the job, as the sum of the programs from `first` on. A job's rates are the
 * sum of its processes', and so are its totals unless its feed sets higher ones. */
void program_report(struct model *model, struct row *job, uint64_t identity,
                    const struct program *first);

/* Of a sender's or a job's entry. */
void live_totals_of(const struct stats_entry *owner, uint64_t totals[AMOUNTS]);

#endif
