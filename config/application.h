/* The name under which a site adds up the runs of one application. */
#ifndef IOTREE_CONFIG_APPLICATION_H
#define IOTREE_CONFIG_APPLICATION_H

#include "config/span.h"

/* Of a command line with spaces between its words, the base name of its program. An interpreter
 * gives way to the script or the module that it runs. The result points into `command`. */
struct span application_of(const char *command);

/* Whether that name says nothing of what a job does: a shell's, a launcher's, or the one that Slurm
 * gives every batch script. */
bool application_only_starts_others(struct span name);

#endif
