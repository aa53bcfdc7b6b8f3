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

#endif
