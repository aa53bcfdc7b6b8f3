/* What the environment tells: its variables, this process's place in a parallel job, and that job's
 * name. It is read directly, since some programs, such as bash, bring a getenv of their own.
 * Nothing here calls malloc, and nothing may race with setenv. A `variables` argument is a list as
 * variables_all gives it, and results point into it. */
#ifndef IOTREE_CONFIG_VARIABLES_H
#define IOTREE_CONFIG_VARIABLES_H

#include "base/buffer.h"

/* NAME=VALUE entries, up to a NULL. There are none in a set-user-id program. */
char *const *variables_all(void);

/* "" if it isn't set. */
const char *variable_value(const char *name);
const char *variable_among(char *const *variables, const char *name);

/* The first value that isn't empty, of a list of names that ends with NULL; or "". */
const char *variable_first_among(char *const *variables, const char *const *names);

/* Those that another process started with; none if they can't be read. All zeros is a new one. */
struct process_variables {
    struct buffer text;
    struct buffer list;
};

char *const *variables_of_process(struct process_variables *memory, uint64_t pid);
void process_variables_free(struct process_variables *memory);

/* All zeros without a launcher. */
struct launcher_place {
    bool launched;
    unsigned rank;
    unsigned size; /* 0 if the launcher doesn't tell */
};

/* From the variables that the launcher set. */
struct launcher_place launcher_place(void);

/* The same for any list of NAME=VALUE entries. */
struct launcher_place launcher_place_among(char *const *variables);

/* Whether Slurm's variables are those of a task that srun started, if there are any. */
bool slurm_started_a_task(char *const *variables);

/* How many of this job's ranks the launcher has put on this host; 0 if it doesn't tell. */
unsigned launcher_ranks_on_host(void);

/* The ranks that the launcher started, or UINT_MAX if it doesn't tell. Outside a launcher, the
 * tasks that the scheduler has granted, or else 1. */
unsigned job_size_in_ranks(void);

/* The job's id as the scheduler spells it; "" outside one. `first_choice` names a variable, or is
 * "". */
const char *job_name_from_scheduler(char *const *variables, const char *first_choice);

/* What a launcher calls all the ranks that it started; "" if it doesn't tell. */
const char *job_name_from_launcher(char *const *variables);

#endif
