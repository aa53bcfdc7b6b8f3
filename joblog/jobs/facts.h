/* What the environment tells of a job. */
#ifndef IOTREE_JOBLOG_JOBS_FACTS_H
#define IOTREE_JOBLOG_JOBS_FACTS_H

#include "config/settings.h"

/* As the scheduler spells it; "" outside one. It calls no malloc. */
const char *job_id_in_environment(const struct settings *settings);

/* The login name of the real user, or NULL. */
const char *job_account_name(void);

#endif
