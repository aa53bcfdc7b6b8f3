/* The variables that make a program load the probes, use our settings and count into a job's
 * folder. */
#ifndef IOTREE_CLI_RUN_ENVIRONMENT_H
#define IOTREE_CLI_RUN_ENVIRONMENT_H

#include "config/table.h"

/* Each sets its variables in this process, for its children to inherit; or says on stderr why it
 * can't. */
bool environment_join_job(const char *folder);
bool environment_pass_settings(struct settings *settings, struct sources *sources);

/* Finds the addresses of the job's collectors once, since its processes never ask a name server.
 * Numbers take the place of the names that are answered within half a second in all. */
void environment_resolve_collectors(struct settings *settings);

#endif
