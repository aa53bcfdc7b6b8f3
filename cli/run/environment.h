/* The variables that make a program load the probes, use our settings and count into a job's
 * folder. */
#ifndef IOTREE_CLI_RUN_ENVIRONMENT_H
#define IOTREE_CLI_RUN_ENVIRONMENT_H

#include "base/clock.h"
#include "config/table.h"

#define NAME_SERVER_PATIENCE_NS (500 * NS_PER_MS)

/* Each sets its variables in this process, for its children to inherit; or says on stderr why it
 * can't. Unless the first `preloads`, it leaves the probes out. */
bool environment_join_job(const char *folder, bool preloads);
bool environment_pass_settings(struct settings *settings, struct sources *sources);

/* Finds the addresses of the job's collectors once, since its processes never ask a name server.
 * Numbers take the place of the names that are answered within half a second in all. */
void environment_resolve_collectors(struct settings *settings);

/* Gives a host's address as text in `memory`, or NULL if none comes by that time. */
const char *environment_ask_name_server(struct arena *memory, const char *name,
                                        uint64_t deadline_ns);

#endif
