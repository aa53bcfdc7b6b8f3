/* The lines about a profile that `iotree summary` and `iotree show` share. */
#ifndef IOTREE_CLI_PROFILE_TEXT_H
#define IOTREE_CLI_PROFILE_TEXT_H

#include "joblog/analysis/profile.h"

/* The columns that each of the first two takes. A path follows them. */
enum { TRAFFIC_COLUMNS_WIDTH = 47 };

void print_traffic_headings(struct buffer *text);
void print_traffic_columns(struct buffer *text, const uint64_t *traffic);

/* "python3, pid 4711" */
void print_process_note(struct buffer *text, const struct process_note *note);

/* A line for each thing that the totals leave out; nothing if they are whole. */
void print_caveats(struct buffer *text, const struct profile *profile,
                   const struct log_reader *log);

#endif
