/* What one thread has added to one metric since Score-P asked for it. Any thread may add a reading,
 * and each has one reader at a time. */
#ifndef IOTREE_CONTRIB_SCOREP_READINGS_H
#define IOTREE_CONTRIB_SCOREP_READINGS_H

#include "contrib/scorep/metrics.h"

/* Its id. It never fails, since Score-P would abort: without a metric or memory, it reads 0. */
int32_t reading_add(const struct metric *metric);

/* Every reading is 0 until this, and the calling thread's start again from here. */
void readings_begin(void);

/* Takes no lock. */
uint64_t reading_take(int32_t id);

/* No thread may be reading. */
void readings_free(void);

#endif
