#include "config/job_name.h"

#include "config/variables.h"

#include <stddef.h>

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
