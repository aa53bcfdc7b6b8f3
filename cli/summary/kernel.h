/* The parts of a text summary that tell what the kernel counted, and what the job waited for. Like
 * the rest, they read nothing but the document, and print nothing of what it lacks. */
#ifndef IOTREE_CLI_SUMMARY_KERNEL_H
#define IOTREE_CLI_SUMMARY_KERNEL_H

#include "base/json.h"

/* A line each on the lead's time, on where the bytes came from, and on mappings and rings. */
void summary_kernel_lines(struct buffer *text, const json_object *document);

/* Among those is this one, on what a tracer added. */
void summary_stops_line(struct buffer *text, const json_object *document);

/* Tables of at most so many lines. */
void summary_ledgers(struct buffer *text, const json_object *document, size_t most);
void summary_waited_files(struct buffer *text, const json_object *document, size_t most);

#endif
