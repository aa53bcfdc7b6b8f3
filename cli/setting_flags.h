/* A flag for each setting, for the commands that take them: IOTREE_LOG_DIR is --log-dir. */
#ifndef IOTREE_CLI_SETTING_FLAGS_H
#define IOTREE_CLI_SETTING_FLAGS_H

#include "config/sources.h"

#include <getopt.h>

enum { MOST_OWN_OPTIONS = 16 };

/* All zeros before it is prepared. `sources` points into `memory`. */
struct setting_flags {
    struct option options[MOST_OWN_OPTIONS + 2 * MOST_SETTINGS + 1]; /* for getopt_long */
    char names[MOST_SETTINGS][LONGEST_SETTING_NAME + 1];
    struct sources sources;
    struct arena memory;
};

/* `own` lists the command's other options, whose values are characters, and ends with {0}. */
void setting_flags_prepare(struct setting_flags *flags, const struct option *own);

/* Takes what getopt_long gave, if it is none of the command's own options. Gives EXIT_SUCCESS, or
 * the status of the error that it printed. */
int setting_flags_take(struct setting_flags *flags, char **argv, int option);

/* Appends "--stats-dest DEST", or with `alias` "--dest DEST" if the setting has one. */
void setting_flag_spell(struct buffer *out, const struct setting *setting, bool alias);

/* Appends a setting's help as indented lines. */
void setting_help_wrap(struct buffer *out, const struct setting *setting);

/* Prints every flag, with its default and help, on stdout. */
int setting_flags_print_help(void);

#endif
