/* A command's line, stated once. One table of flags parses the line, and also makes the command's
 * --help, its section of the manual page (--help=manual) and what contrib/packaging/completion.bash
 * offers (--help=completion). A new flag is a row of that table and the code that uses it. */
#ifndef IOTREE_CLI_FLAGS_H
#define IOTREE_CLI_FLAGS_H

#include "cli/command.h"
#include "config/table.h"

struct flag {
    const char *name;
    char letter;       /* its short form, or 0 */
    const char *value; /* a name in capitals, or choices as "keep|append"; NULL for a switch */

    /* Stores the value in `field`. It calls command_refuse for a bad one. */
    void (*take)(const struct flag *flag, const char *text);
    void *field;
    const char *help;
};

/* The usual ways to take a flag: setting a bool, keeping its value in a const char *, and keeping
 * a time such as 30s as nanoseconds in a uint64_t. */
void flag_switch(const struct flag *flag, const char *text);
void flag_text(const struct flag *flag, const char *text);
void flag_interval(const struct flag *flag, const char *text);

/* Refuses a flag's value with `problem` as the reason, unless that is NULL. */
void flag_judge(const struct flag *flag, const char *text, const char *problem);

/* Texts are wrapped as they are printed. In `about` and `notes`, a newline starts a paragraph. */
struct syntax {
    const char *name;
    const char *usage;        /* what follows the command's name */
    const char *about;        /* comes before the flags */
    const struct flag *flags; /* ends with {0}; --help is implied */
    const char *notes;        /* comes after the flags; may be NULL */

    /* What completion offers for an operand: "LOG", "FILE", "PROGRAM" or NULL. The flags that
     * follow a PROGRAM are its own. */
    const char *operand;

    /* If set, each setting is a flag too (IOTREE_LOG_DIR is --log-dir), and is stored here. */
    struct sources *settings;
    bool documents_variables; /* its part of the manual names the settings as variables */
};

/* Gives the operands, which end with NULL. After the help or an error, it exits. */
char **flags_read(const struct syntax *syntax, int argc, char **argv);

/* Appends "--stats-dest DEST", or with `alias` "--dest DEST" if the setting has one. */
void flags_add_setting(struct buffer *out, const struct setting *setting, bool alias);

/* Appends a flag's help as indented lines. */
void flags_add_indented(struct buffer *out, const char *help);

/* Appends a term and its explanation as an item of a manual page. */
void flags_add_manual_item(struct buffer *out, const char *term, const char *help);

#endif
