/* How `iotree run` starts the tracer, and hands it the command.
 *
 * The tracer's argument is the folder that iotree is installed in, and its descriptor 0 is a
 * socket. The process that is to become the command sends its id there, and gets a reply. It loads
 * the filter, makes some calls that do nothing, by which the tracer learns what a stop costs, and
 * calls exec. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_LAUNCH_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_LAUNCH_H

#include <linux/filter.h>
#include <stdint.h>

#define TRACER_FILE "/lib/iotree/tracer"

/* The tracer is awake for the first half of those calls, and asleep for the rest. */
enum { TRIAL_CALLS = 48 };

struct tracer_reply {
    int32_t error; /* of ptrace, or of making the filter */
    uint16_t length;
    struct sock_filter filter[1024];
};

#endif
