/* What follows a log's last region, where Darshan's readers don't look: job trees and a footer.
 *
 *   (root)
 *     unprobed WHY     if the command itself could not be probed
 *     HOST:PID         a process, as in stats/schema/process.h. Of a file's row it keeps only the
 *                      counters that Darshan's record lacks, and only if one of them isn't zero
 *
 * A job's processes are spread over several trees, so that nobody holds them all at once.
 * docs/formats.md has the layout. */
#ifndef IOTREE_JOBLOG_DARSHAN_TRAILER_H
#define IOTREE_JOBLOG_DARSHAN_TRAILER_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "stats/tree.h"

enum { TRAILER_VERSION = 1, TRAILER_FOOTER_SIZE = 24 };

/* The last bytes of the file. */
struct trailer_footer {
    uint64_t length;   /* of the compressed trees, which end where the footer starts */
    uint32_t checksum; /* their CRC-32 */
    uint32_t version;
};

/* The name of the `unprobed` entry in a log of `iotree attach`. */
#define UNPROBED_BY_ATTACHING "it was running already"

/* The class of that entry, which has no counters. */
extern const struct stats_class unprobed_class;

void trailer_footer_encode(const struct trailer_footer *footer, struct buffer *out);

/* False if these bytes are no footer. */
bool trailer_footer_decode(struct cursor *in, struct trailer_footer *footer);

/* Appends a job tree, after its length. The caller checks `out->failed`. */
void trailer_tree_encode(const struct stats_tree *tree, struct buffer *out);

/* The rank of a process of a job tree; -1 if it has no records. */
int64_t trailer_process_rank(const struct stats_entry *process);

#endif
