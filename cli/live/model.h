/* What `top` and the collector's page show: jobs, their processes and their files, with rates and a
 * short history. All rates are worked out here.
 *
 * A feed reports every program in every sample (program.h), between model_begin and model_end. That
 * gives jobs and processes their mounts and their phases (phases.h), and groups.h adds the jobs up
 * by user, mount, application and array. Rows that a sample leaves out are dropped, so a pointer to
 * a row lasts until the next model_end. A model has one user at a time. */
#ifndef IOTREE_CLI_LIVE_MODEL_H
#define IOTREE_CLI_LIVE_MODEL_H

#include "base/id_table.h"
#include "config/job_labels.h"
#include "stats/tree.h"

/* A row's children are of the next level. */
enum level {
    LEVEL_ALL,
    LEVEL_JOB,
    LEVEL_PROCESS,
    LEVEL_FILE,
    LEVEL_PHASES, /* only holds those of a job or a process, and is not among its children */
    LEVEL_PHASE,
    LEVEL_MOUNTS, /* the same */
    LEVEL_MOUNT,
    LEVEL_VIEW,
    LEVEL_GROUP, /* a user, a mount, an application or an array */
    LEVEL_SHARE, /* what one job adds to that */
    LEVELS
};

enum view { VIEW_JOBS, VIEW_USERS, VIEW_MOUNTS, VIEW_APPS, VIEW_ARRAYS, VIEWS };
enum row_state { ROW_RUNNING, ROW_SILENT, ROW_FINISHED };
enum amount { BYTES_READ, BYTES_WRITTEN, CALLS, METADATA_CALLS, STALL_NS, AMOUNTS };
enum { HISTORY_LENGTH = 32, NO_RANK = -1 };

extern const char *const view_words[VIEWS]; /* "job", "user" and so on */
extern const char *const row_state_words[ROW_FINISHED + 1];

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

    char *id;                  /* a job's id, a process's HOST:PID, a file's layer */
    char *name;                /* a command, a path or a group's name */
    struct job_labels *labels; /* of a job or a process; else NULL */
    const struct row *job;     /* of a share */
    int64_t rank;
    size_t running; /* how many of its children are */

    char *phase;           /* that a job or a process is in now, or "" */
    struct row *phases;    /* NULL until model_phases_of makes it */
    struct row *mounts;    /* the same for model_mounts_of */
    uint64_t opened_until; /* the last sample that gives a process its files and phases */

    /* Of a phase, which is running while it is open. */
    uint64_t times;
    uint64_t ns;

    uint64_t summed; /* the last sample in which it was added up from others */
    struct reading reading;
    double rates[AMOUNTS];
    float history[HISTORY_LENGTH][AMOUNTS]; /* of the rates, oldest first */
};

/* All zeros is an empty one. */
struct model {
    struct row all;
    struct row views[VIEWS]; /* the first is unused */
    struct id_table rows;    /* by key */
    uint64_t sample;
    uint64_t sampled_ns; /* on the steady clock */
    uint64_t gap_ns;     /* since the sample before; 0 in the first */

    /* What the latest sample lacks. */
    uint64_t missed_calls;
    size_t unreadable_spools;
    size_t refused_folders;
    uint64_t unsent_phases;
    bool has_filters;

    bool has_phases;

    /* The user and the mount that have most metadata calls a second together, if any has some. */
    struct hotspot {
        const char *user;
        const char *mount;
        double rate;
    } hotspot;

    bool wants_all_files; /* for every process that hasn't finished, and not only for opened ones */
};

/* Ends the program with a message if `memory` is NULL, and else gives it. */
void *needed(void *memory);

uint64_t identity_of(const char *name);

void model_begin(struct model *model);
void model_end(struct model *model);

/* Leaves it empty. */
void model_free(struct model *model);

/* What the latest sample is known to lack, valid until the next call; NULL if nothing. */
const char *model_caveat(const struct model *model);

/* Reports the child that `identity` tells from its siblings, adding it if it is new. */
struct row *model_report(struct model *model, struct row *parent, uint64_t identity);

/* The key that such a child has. */
uint64_t model_key_of(const struct row *parent, uint64_t identity);

/* NULL if it was dropped. The key of a view's row is the view's number. */
struct row *model_find(struct model *model, uint64_t key);

/* Has the next few samples give a process its files and phases: too many to keep for all. */
void model_open(const struct model *model, struct row *process);

/* The parents of a job's or a process's phases and mounts. */
struct row *model_phases_of(struct row *owner);
struct row *model_mounts_of(struct row *owner);

/* The texts are copied. */
void row_describe(struct row *row, const char *id, const char *name);
void row_set_phase(struct row *row, const char *phase);

/* Gives a row those of the labels that it lacks. A job takes no step, since it has several. */
void row_learn_labels(struct row *row, const struct job_labels *labels);

/* The job that a share is a part of; any other row is whole itself. */
static inline const struct row *row_whole(const struct row *row)
{
    return row->job ? row->job : row;
}

/* "" if it has none. A share has its job's. */
const char *row_label(const struct row *row, enum job_label label);

/* Takes the totals of a process, or of its mount or file, once its state is set, and works out its
 * rates. They are timed by the process's clock, so they don't beat against a sender's timer. */
void row_measure(const struct model *model, struct row *row, const struct reading *reading);

/* Empties a row that is a sum of others, unless this sample has done so already. */
void row_start_sum(const struct model *model, struct row *sum);

/* Starts the sum in that way, and adds a row's totals, rates and state to it. */
void row_add(const struct model *model, struct row *sum, const struct row *part);

void amounts_add(uint64_t into[AMOUNTS], const uint64_t from[AMOUNTS]);
void amounts_raise(uint64_t into[AMOUNTS], const uint64_t least[AMOUNTS]);

#endif
