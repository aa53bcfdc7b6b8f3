/* The forms in which `iotree summary` prints a profile. */
#ifndef IOTREE_CLI_SUMMARY_FORMS_H
#define IOTREE_CLI_SUMMARY_FORMS_H

#include "joblog/analysis/findings.h"

/* A log that was read whole. */
struct summary {
    const char *path;
    struct log_reader log;
    struct profile profile;
    struct findings findings;
    struct busiest files;
    struct busiest directories;
};

/* Says on stderr why it can't, and gives false. The caller closes it whatever the result. */
bool summary_open(struct summary *summary, const char *path);
void summary_close(struct summary *summary);

typedef void summary_form(struct buffer *text, const struct summary *summary);

/* About 24 lines of 100 columns; about 10; one line of JSON, with exact numbers. */
summary_form summary_as_screen, summary_as_brief, summary_as_json;

/* The screen with nothing left out for its length, and then the calls. */
summary_form summary_in_full;

/* Tables of metadata calls, failures and latencies. */
void print_calls(struct buffer *text, const struct call_profile *calls);

/* Many jobs, a line each. All zeros is an empty table. */
struct summary_table {
    struct buffer rows;
    struct buffer text;
};

/* The second appends them, most I/O time first, and frees the table. */
void summary_table_add(struct summary_table *table, const struct summary *summary);
void summary_table_finish(struct summary_table *table, struct buffer *text);

#endif
