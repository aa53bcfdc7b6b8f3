#include "transport/identity.h"

#include "base/file.h"
#include "base/syscall.h"
#include "config/settings.h"
#include "config/variables.h"

#include <fcntl.h>
#include <sys/stat.h>

void identity_name_job(struct identity *identity, const char *prefix, const char *name)
{
    char *end = stpcpy(identity->job, prefix);

    *(char *)mempcpy(end, name, strnlen(name, LONGEST_JOB_NAME - strlen(prefix))) = '\0';
}

void identity_learn(struct identity *identity, char *const *variables, const char *id_variable)
{
    struct launcher_place place = launcher_place_among(variables);
    const char *scheduled = job_name_from_scheduler(variables, id_variable);
    const char *launched = job_name_from_launcher(variables);
    const char *folder = strrchr(variable_among(variables, JOB_VARIABLE), '/');

    identity->is_known = true;
    identity->awaits_key = place.launched && !*scheduled && !*launched;
    identity->rank = place.launched ? (int32_t)place.rank : -1;

    if (*scheduled)
        identity_name_job(identity, "", scheduled);
    else if (*launched)
        identity_name_job(identity, "mpi-", launched);
    else if (folder)
        identity_name_job(identity, "", folder + 1);
}

/* A process's folder in /proc belongs to its user even while the files in it are root's. For a
 * process that is gone, this gives our own user. */
static uint32_t user_of(uint64_t pid)
{
    struct stat found = {.st_uid = (uid_t)SYSCALL(geteuid)};
    char path[PROC_PATH_ROOM];

    SYSCALL(newfstatat, AT_FDCWD, file_proc_path(path, pid, ""), &found, 0);
    return found.st_uid;
}

void identity_learn_of(struct identity *identity, uint64_t pid)
{
    struct process_variables memory = {0};
    char *const *variables = variables_of_process(&memory, pid);

    identity_learn(identity, variables, variable_among(variables, "IOTREE_JOB_ID_VARIABLE"));
    job_labels_learn(&identity->labels, variables, user_of(pid));
    process_variables_free(&memory);
}
