#include "joblog/jobs/facts.h"

#include "config/job_name.h"
#include "config/variables.h"
#include "joblog/jobs/family.h"

#include <pwd.h>
#include <unistd.h>

const char *job_id_in_environment(const struct settings *settings)
{
    return job_name_from_scheduler(variables_all(), settings->job_id_variable);
}

/* Not getpwuid, whose result the profiled program may be holding. */
const char *job_account_name(void)
{
    static char text[16 << 10];
    struct passwd account;
    struct passwd *found = NULL;

    getpwuid_r(getuid(), &account, text, sizeof text, &found);
    return found ? found->pw_name : NULL;
}

void job_facts_from_environment(struct job_facts *facts, const struct settings *settings)
{
    const char *user = variable_value("LOGNAME");
    const char *id = job_id_in_environment(settings);

    facts->user = *user ? user : job_account_name();
    facts->uid = getuid();
    facts->job_id = *id ? id : NULL;
    facts->exact_name = settings->log_name;
    facts->by_date = settings->log_by_date;
}
