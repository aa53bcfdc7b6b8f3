#include "config/variables.h"

#include "base/compiler.h"
#include "config/quantity.h"

#include <stddef.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

char *const *variables_all(void)
{
    static char *const none[] = {NULL};

    return environ && !getauxval(AT_SECURE) ? environ : none;
}

const char *variable_among(char *const *variables, const char *name)
{
    size_t length = strlen(name);

    for (char *const *entry = variables; *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return "";
}

const char *variable_value(const char *name)
{
    return variable_among(variables_all(), name);
}

/* Innermost first: mpirun inside a Slurm job passes Slurm's variables on. */
static const struct launcher {
    const char *rank;
    const char *size;
    bool needs_size; /* RANK alone could mean anything */
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false},
    {"PMIX_RANK", NULL, false},
    {"PMI_RANK", "PMI_SIZE", false},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", false},
    {"PALS_RANKID", NULL, false},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", false},
    {"RANK", "WORLD_SIZE", true},
    {"SLURM_PROCID", "SLURM_NTASKS", false},
};

static bool read_number(char *const *variables, const char *name, uint64_t *number)
{
    return name && quantity_whole(span_of(variable_among(variables, name)), INT32_MAX, number);
}

/* Slurm gives a batch script the variables of task 0, though it is no task. */
static bool is_of_batch_script(char *const *variables, const struct launcher *launcher)
{
    return span_is(span_of(launcher->rank), "SLURM_PROCID") &&
           span_is(span_of(variable_among(variables, "ENVIRONMENT")), "BATCH") &&
           !*variable_among(variables, "SLURM_STEP_ID");
}

struct launcher_place launcher_place_among(char *const *variables)
{
    struct launcher_place place = {0};

    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        uint64_t rank;
        uint64_t size = 0;

        if (!read_number(variables, launchers[i].rank, &rank) ||
            is_of_batch_script(variables, &launchers[i]))
            continue;

        bool has_size = read_number(variables, launchers[i].size, &size) && size > rank;

        if (!place.launched && (has_size || !launchers[i].needs_size))
            place = (struct launcher_place){.launched = true, .rank = (unsigned)rank};

        /* PMIx tells no size, but whoever speaks it, such as srun, does. */
        if (has_size && rank == place.rank) {
            place.size = (unsigned)size;
            break;
        }
    }
    return place;
}

struct launcher_place launcher_place(void)
{
    return launcher_place_among(variables_all());
}

/* Slurm lists a number for each host, so only a step on one host gives a plain one. */
unsigned launcher_ranks_on_host(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                        "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE",
                                        "SLURM_STEP_TASKS_PER_NODE"};
    uint64_t count;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (read_number(variables_all(), names[i], &count))
            return (unsigned)count;
    return 0;
}

static const char *first_set(char *const *variables, const char *const *names)
{
    const char *value = "";

    for (; !*value && *names; names++)
        value = **names ? variable_among(variables, *names) : "";
    return value;
}

const char *job_name_from_scheduler(char *const *variables, const char *first_choice)
{
    const char *const names[] = {
        first_choice, "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "COBALT_JOBID", NULL,
    };

    return first_set(variables, names);
}

const char *job_name_from_launcher(char *const *variables)
{
    static const char *const names[] = {
        "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PALS_APID", "PMI_JOBID", "PMI_KVSNAME", NULL,
    };

    return first_set(variables, names);
}
