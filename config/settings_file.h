/* The syntax of the file that IOTREE_CONFIG names: KEY=VALUE lines, as a shell would take them. */
#ifndef IOTREE_CONFIG_SETTINGS_FILE_H
#define IOTREE_CONFIG_SETTINGS_FILE_H

#include "base/buffer.h"
#include "config/span.h"

/* All zeros before it is loaded. Free `bytes` afterwards. */
struct settings_file {
    struct buffer bytes;
    struct span rest;
    unsigned line; /* of the last entry, from 1 */
};

struct settings_entry {
    struct span text; /* the whole line */
    struct span key;
    struct span value;
    const char *problem; /* NULL, or why the line has no key and value */
};

/* Gives NULL, or why the file can't be used. */
const char *settings_file_load(struct settings_file *file, const char *path);

/* The next line that is neither empty nor a comment; false at the end. */
bool settings_file_next(struct settings_file *file, struct settings_entry *entry);

#endif
