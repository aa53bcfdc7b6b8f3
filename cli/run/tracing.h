/* Puts the command under the tracer (io_probes/kernel/tracer/launch.h), for --syscalls. */
#ifndef IOTREE_CLI_RUN_TRACING_H
#define IOTREE_CLI_RUN_TRACING_H

#include <stdbool.h>
#include <sys/types.h>

/* All zeros is a job without a tracer. */
struct tracing {
    pid_t tracer;
    int socket;
};

/* The first two give false, with a line on stderr that says why. This one is called with all
 * signals blocked and the job's environment set. */
bool tracing_start(struct tracing *tracing);

/* In the process that is about to become the program. */
bool tracing_submit(const struct tracing *tracing);

/* Once that process has been made, or could not be. */
void tracing_let_go(const struct tracing *tracing);

/* Once the program has ended: says so if that was because the tracer had. */
void tracing_explain_end(const struct tracing *tracing);

#endif
