/* The one table of settings, behind variables, flags, the config file, help and documentation. */
#ifndef IOTREE_CONFIG_TABLE_H
#define IOTREE_CONFIG_TABLE_H

#include "config/settings.h"
#include "config/span.h"
#include "config/types.h"

#define SETTING_PREFIX "IOTREE_"

enum { MOST_SETTINGS = 48, LONGEST_SETTING_NAME = 47 };

struct setting {
    const char *variable;
    size_t offset; /* in struct settings */
    const struct setting_type *type;
    const char *preset;
    const char *help;
};

extern const struct setting setting_table[];
extern const size_t setting_count;

static inline const char *setting_name(const struct setting *setting)
{
    return setting->variable + strlen(SETTING_PREFIX);
}

static inline void *setting_field(const struct setting *setting, struct settings *settings)
{
    return (char *)settings + setting->offset;
}

/* What follows STATS_ in its name; NULL for the other settings. */
const char *setting_alias(const struct setting *setting);

/* By name or alias, without the prefix and in any case; NULL if there is none. */
const struct setting *setting_find(struct span name);

/* The one that a misspelt name stands for; NULL if none is close. */
const struct setting *setting_nearest(struct span name);

/* Where each setting's text comes from: a flag, else a variable, else a file, else the table. */

/* Marks of the warnings that `iotree run` gave, so that the job's processes don't repeat them. */
#define WARNED_VARIABLE "IOTREE_JOB_WARNED"

/* Lists the variables that a parent put back for this program: see io_probes/life/heritage.h. */
#define RESTORED_VARIABLE "IOTREE_JOB_RESTORED"

enum origin { ORIGIN_DEFAULT, ORIGIN_FILE, ORIGIN_VARIABLE, ORIGIN_FLAG };

struct source {
    const char *text;
    enum origin origin;
    unsigned line; /* in the file */
    const char *file;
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

/* Gives NULL if the setting could have this value, or else says what would be right. */
const char *setting_find_problem(const struct setting *setting, const char *text);

#endif
