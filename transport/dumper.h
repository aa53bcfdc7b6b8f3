/* Sends one spool's tree to all its destinations. A program has a dumper for its own spool, and
 * under `iotree run` there is a second for the same spool, which makes the timed dumps. The two
 * take turns through a word in the spool's header.
 *
 * A dumper has one user at a time, who may be a signal handler. */
#ifndef IOTREE_TRANSPORT_DUMPER_H
#define IOTREE_TRANSPORT_DUMPER_H

#include "transport/digest.h"
#include "transport/encode.h"
#include "transport/sink.h"

enum occasion {
    DUMP_RUNNING,
    DUMP_LAST,
    DUMP_BEFORE_EXEC, /* a last one for collectors only, whose totals would miss this program */
};

/* All that it points to is borrowed. */
struct dumper {
    struct dump_sink *sinks;
    size_t sink_count;
    struct triggers triggers;
    struct dump_form form;
    live_class_finder *find_class;

    struct digest digest;
    bool outgrew_datagrams; /* so UCX's receivers get digests too */
};

/* Whether any destination is of this kind. */
bool dumper_sends_to(const struct dumper *dumper, enum sink kind);

/* For the program itself, which waits a while for its turn. UCS_ERR_IO_ERROR if a destination
 * didn't get its dump. The view's header must be writable, as for the next. */
ucs_status_t dumper_send(struct dumper *dumper, const struct spool_view *view,
                         enum occasion occasion);

/* For `iotree run`. It does nothing during the program's own dump, or after its last. */
void dumper_serve(struct dumper *dumper, const struct spool_view *view);

/* Both give the steady time at which a timer is next due, or UINT64_MAX. `deadlines` has a place
 * for each timer, and starts as zeros. The second moves on those that are due. */
uint64_t dumper_first_deadline(const struct dumper *dumper, uint64_t *deadlines, uint64_t start);
uint64_t dumper_next_deadline(const struct dumper *dumper, uint64_t *deadlines, uint64_t now);

#endif
