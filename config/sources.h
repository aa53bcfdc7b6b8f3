/* Where each setting's text comes from: a flag, else a variable, else the file, else the table. */
#ifndef IOTREE_CONFIG_SOURCES_H
#define IOTREE_CONFIG_SOURCES_H

#include "config/table.h"

/* Marks of the warnings that `iotree run` gave, so that the job's processes don't repeat them. */
#define WARNED_VARIABLE "IOTREE_JOB_WARNED"

/* Lists the variables that a parent put back for this program: see io_probes/life/heritage.h. */
#define RESTORED_VARIABLE "IOTREE_JOB_RESTORED"

enum origin { ORIGIN_DEFAULT, ORIGIN_FILE, ORIGIN_VARIABLE, ORIGIN_FLAG };

struct source {
    const char *text;
    enum origin origin;
    unsigned line; /* in the file */
};

/* All zeros, but for the flags that the caller puts in. */
struct sources {
    struct source of[MOST_SETTINGS]; /* in the table's order */
    bool repeats_warnings;           /* even those that `iotree run` gave */
    unsigned warning_count;
    struct buffer warned; /* the value for WARNED_VARIABLE; the caller frees it */
};

/* settings_read, which also tells what text each setting ended up with. */
bool settings_read_from(struct settings *settings, struct sources *sources);

#endif
