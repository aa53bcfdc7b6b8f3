/* What the kernel tells of the job's threads: each stop and each end, in their order. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_NEWS_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_NEWS_H

#include "io_probes/kernel/tracer/timing.h"

struct news {
    pid_t tid;
    int status; /* as waitpid gives it */
    struct moment seen;
    uint64_t quiet_ns; /* when the kernel last had nothing to tell */
};

/* Waits for the next. False once the job has ended. */
bool news_next(struct news *news);

#endif
