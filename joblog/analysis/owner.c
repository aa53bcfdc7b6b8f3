#include "joblog/analysis/owner.h"

#include "base/affix.h"
#include "base/digits.h"
#include "base/listing.h"
#include "config/application.h"
#include "config/job_labels.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

/* Both a user and a program may have an underscore in their names, so the program marks the end. */
static struct span user_in_name(const char *name, const char *command)
{
    const char *program = command_program(command);
    char mark[NAME_MAX];

    snprintf(mark, sizeof mark, "_%.*s_id", (int)strcspn(program, " "), program);

    const char *end = strstr(name, mark);

    return (struct span){name, end ? (size_t)(end - name) : 0};
}

struct span owner_user(const struct analysis *analysis)
{
    const struct job_info *job = &analysis->reader.log.job;
    const char *user = job_info_value(job, job_label_keys[LABEL_USER]);

    return user ? span_of(user) : user_in_name(path_base(analysis->path), job->command);
}

struct span owner_application(const struct analysis *analysis)
{
    const struct worker *busiest = analysis->usage.busiest;
    struct span name = application_of(analysis->reader.log.job.command);

    if (!application_only_starts_others(name) || !busiest || !busiest->process)
        return name;

    struct span inner = application_of(busiest->process->command);

    return inner.length ? inner : name;
}

bool owner_is_scheduled(const struct analysis *analysis)
{
    const struct job_info *job = &analysis->reader.log.job;
    char twice[sizeof "_id-_" + 2 * (size_t)DECIMAL_ROOM];

    if (job_info_value(job, JOB_KEY_RELEASE))
        return job_info_value(job, JOB_KEY_SPELLED_ID) != NULL;

    snprintf(twice, sizeof twice, "_id%" PRId64 "-%" PRId64 "_", job->id, job->id);
    return job->id != 0 && !strstr(path_base(analysis->path), twice);
}
