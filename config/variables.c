#include "config/variables.h"

#include "base/compiler.h"
#include "base/file.h"
#include "base/listing.h"
#include "config/quantity.h"

#include <limits.h>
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

const char *variable_first_among(char *const *variables, const char *const *names)
{
    const char *value = "";

    for (; !*value && *names; names++)
        value = **names ? variable_among(variables, *names) : "";
    return value;
}

static bool read_number(char *const *variables, const char *name, uint64_t *number)
{
    return name && quantity_whole(span_of(variable_among(variables, name)), INT32_MAX, number);
}

static bool is_of_torchrun(char *const *variables)
{
    return *variable_among(variables, "TORCHELASTIC_RUN_ID");
}

/* Slurm gives a batch script and salloc's shell the variables of task 0, though they are no tasks.
 * Their steps' numbers are 0xfffffffa and above, printed with or without a sign. Before Slurm
 * 26.05, a batch script has no step's number. */
bool slurm_started_a_task(char *const *variables)
{
    uint64_t step;

    if (*variable_among(variables, "SLURM_STEP_ID"))
        return read_number(variables, "SLURM_STEP_ID", &step);
    return !span_is(span_of(variable_among(variables, "ENVIRONMENT")), "BATCH");
}

/* The innermost launcher comes first, because each passes on the variables of those around it: srun
 * or mpirun starts torchrun, and a Slurm job starts mpirun. */
static const struct launcher {
    const char *rank;
    const char *size;
    bool needs_size;                         /* RANK alone could mean anything */
    bool (*applies)(char *const *variables); /* NULL if it always does */
} launchers[] = {
    {"RANK", "WORLD_SIZE", true, is_of_torchrun},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false, NULL},
    {"PMIX_RANK", NULL, false, NULL},
    {"PMI_RANK", "PMI_SIZE", false, NULL},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", false, NULL},
    {"PALS_RANKID", NULL, false, NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", false, NULL},
    {"RANK", "WORLD_SIZE", true, NULL},
    {"SLURM_PROCID", "SLURM_NTASKS", false, slurm_started_a_task},
};

struct launcher_place launcher_place_among(char *const *variables)
{
    struct launcher_place place = {0};

    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        uint64_t rank;
        uint64_t size = 0;

        if (!read_number(variables, launchers[i].rank, &rank) ||
            (launchers[i].applies && !launchers[i].applies(variables)))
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

static unsigned first_number(const char *const *names, size_t count, unsigned otherwise)
{
    uint64_t number;

    for (size_t i = 0; i < count; i++)
        if (read_number(variables_all(), names[i], &number))
            return (unsigned)number;
    return otherwise;
}

/* Slurm lists a number for each host, so only a step on one host gives a plain one. */
unsigned launcher_ranks_on_host(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                        "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE",
                                        "SLURM_STEP_TASKS_PER_NODE"};

    return first_number(names, COUNT_OF(names), 0);
}

/* A Slurm job that asks only for nodes has at least a task on each. */
unsigned job_size_in_ranks(void)
{
    static const char *const names[] = {"SLURM_NTASKS", "SLURM_JOB_NUM_NODES", "PBS_NP",
                                        "LSB_DJOB_NUMPROC"};
    struct launcher_place place = launcher_place();

    if (place.launched)
        return place.size ? place.size : UINT_MAX;
    return first_number(names, COUNT_OF(names), 1);
}

const char *job_name_from_scheduler(char *const *variables, const char *first_choice)
{
    const char *const names[] = {
        first_choice, "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "COBALT_JOBID", NULL,
    };

    return variable_first_among(variables, names);
}

const char *job_name_from_launcher(char *const *variables)
{
    static const char *const names[] = {
        "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PALS_APID", "PMI_JOBID", "PMI_KVSNAME", NULL,
    };

    return variable_first_among(variables, names);
}

char *const *variables_of_process(struct process_variables *memory, uint64_t pid)
{
    static char *const none = NULL;
    char path[PROC_PATH_ROOM];

    buffer_add_file(&memory->text, file_proc_path(path, pid, "environ"));
    buffer_text(&memory->text); /* ends the last one */
    if (!memory->text.failed)
        EACH_STRING (entry, &memory->text)
            buffer_add(&memory->list, &entry, sizeof entry);
    buffer_add(&memory->list, &none, sizeof none);
    return memory->list.failed ? &none : (char *const *)memory->list.bytes;
}

void process_variables_free(struct process_variables *memory)
{
    buffer_free(&memory->text);
    buffer_free(&memory->list);
}
