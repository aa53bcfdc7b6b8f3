/* Tells a job's code from its data: its libraries, modules and environments, wherever they lie. */
#ifndef IOTREE_JOBLOG_ANALYSIS_CODE_H
#define IOTREE_JOBLOG_ANALYSIS_CODE_H

#include "joblog/analysis/usage.h"

/* Sets `is_code` of the files and folders of a usage whose stacks are in (sites.h). */
void code_mark(struct usage *usage);

#endif
