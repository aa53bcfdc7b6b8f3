#include "transport/identity.h"

#include "base/file.h"
#include "base/listing.h"
#include "config/settings.h"
#include "config/variables.h"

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

void identity_learn_of(struct identity *identity, uint64_t pid)
{
    static char *const none = NULL;
    char path[PROC_PATH_ROOM];
    struct buffer text = {0};
    struct buffer list = {0};

    buffer_add_file(&text, file_proc_path(path, pid, "environ"));
    buffer_text(&text); /* ends the last one */
    if (!text.failed)
        EACH_STRING (entry, &text)
            buffer_add(&list, &entry, sizeof entry);
    buffer_add(&list, &none, sizeof none);

    char *const *variables = list.failed ? &none : (char *const *)list.bytes;

    identity_learn(identity, variables, variable_among(variables, "IOTREE_JOB_ID_VARIABLE"));
    buffer_free(&list);
    buffer_free(&text);
}
