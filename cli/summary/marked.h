/* The parts of a text summary on the program's phases, epochs and own counters. Like the rest, they
 * read nothing but the document, and print nothing of what it lacks. */
#ifndef IOTREE_CLI_SUMMARY_MARKED_H
#define IOTREE_CLI_SUMMARY_MARKED_H

#include "base/json.h"
#include "cli/table.h"

#define PHASE_HEADINGS \
    "phase", ">count", ">time", ">stall", ">read", ">written", "first finding", "busiest file"

/* Adds an item of `phases` to a table with those headings. */
void summary_add_phase(struct libscols_table *table, const json_object *phase);

/* Each prints at most so many, and says how many more there are. */
void summary_phases(struct buffer *text, const json_object *document, size_t most);
void summary_epochs(struct buffer *text, const json_object *document, size_t most);

/* A line that names the epoch of an epoch's log, or the first few of a job's. */
void summary_epoch_line(struct buffer *text, const json_object *document);

void summary_own_counters(struct buffer *text, const json_object *document);

#endif
