/* Which programs and jobs are left out where every job is profiled. For a program's start. */
#ifndef IOTREE_IO_PROBES_LIFE_ADMISSION_H
#define IOTREE_IO_PROBES_LIFE_ADMISSION_H

#include "config/settings.h"

/* Whether this is a script that Slurm runs before or after a task. It has the task's variables, and
 * would get a log of its own as that rank. */
bool admission_is_slurm_script(void);

/* Whether IOTREE_SKIP names this program. If so, it leaves a note for the log in the job's folder.
 */
bool admission_skips_program(const struct settings *settings);

#endif
