/* Runs the probes' counting for one traced program at a time, each with a spool of its own. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_COUNTING_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_COUNTING_H

#include "io_probes/kernel/tracer/tracee.h"

/* What subject.c answers about. */
struct turn {
    struct traced_thread *thread;
    uint64_t end_ticks; /* of the call that is being counted; 0 is now */
    bool was_refused;   /* a look at its descriptors or memory */
    struct arena copies;
};

extern struct turn turn;
extern const char *installation; /* its folder */

/* Reads the settings. */
void counting_prepare(void);

/* Makes the thread the subject. False, and nothing may be counted, if its process isn't. */
bool counting_turn_to(struct traced_thread *thread);

/* Names the subject's program as a blind spot, and counts no more of it. */
void counting_give_up(const char *why);

/* After anything was counted. It gives up on a subject that has refused us, as one does that clears
 * its `dumpable` flag. */
void counting_end_turn(void);

/* Its probes have opened a spool, which readers are to join with ours. */
void counting_note_probes_spool(struct traced_thread *thread);

/* Adds a stopped call that has held the thread up for so long until now. */
void counting_add_stop(struct traced_thread *thread, uint64_t ns, bool is_probes);

/* The same for a stop that is at no call, such as a fork's. It goes with the next that is. */
void counting_add_pause(uint64_t ns);

/* Closes the spool of any thread's process. A later call opens another. */
void counting_close(struct traced_thread *thread);

/* The same for a process's last thread as it ends, while its memory can still be read. */
void counting_finish(struct traced_thread *thread, int wait_status);

/* Before the thread is freed. */
void counting_forget(const struct traced_thread *thread);

#endif
