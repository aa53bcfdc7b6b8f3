/* The forms in which `iotree summary` prints a profile. */
#ifndef IOTREE_CLI_SUMMARY_FORMS_H
#define IOTREE_CLI_SUMMARY_FORMS_H

#include "analysis/profile.h"

/* A log that was read whole. */
struct summary {
    const char *path;
    struct log_reader log;
    struct profile profile;
    struct busiest files;
    struct busiest directories;
};

typedef void summary_form(struct buffer *text, const struct summary *summary);

/* About 24 lines of 100 columns; about 10; one line of JSON, with exact numbers. */
summary_form summary_as_screen, summary_as_brief, summary_as_json;

#endif
