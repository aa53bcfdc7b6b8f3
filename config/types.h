/* The kinds of value that a setting can have, each with its parser. */
#ifndef IOTREE_CONFIG_TYPES_H
#define IOTREE_CONFIG_TYPES_H

#include "base/arena.h"
#include "base/buffer.h"
#include "config/dumps.h"

#define NO_MEMORY_FOR_VALUE "there is no memory for it"

struct setting_type {
    /* Overwrites the field and gives NULL, or else says what would be right. `text` must outlast
     * the field. No default takes any memory. */
    const char *(*parse)(const char *text, void *field, struct arena *memory);
    const char *placeholder; /* its value in a help text; NULL if its flag needs none */
    bool is_list;            /* its flag may be repeated */
    bool is_path;            /* a string that `run` makes absolute */
    bool has_path_patterns;  /* which the job's first process anchors (config/path_patterns.h) */
};

extern const struct setting_type name_type;         /* const char * */
extern const struct setting_type group_type;        /* const char * */
extern const struct setting_type hints_type;        /* const char * */
extern const struct setting_type file_type;         /* const char * */
extern const struct setting_type folder_type;       /* const char * */
extern const struct setting_type switch_type;       /* bool */
extern const struct setting_type count_type;        /* size_t, above 0 */
extern const struct setting_type bytes_type;        /* size_t, above 0 */
extern const struct setting_type globs_type;        /* struct text_list */
extern const struct setting_type path_globs_type;   /* the same, without slashes at the end */
extern const struct setting_type trace_paths_type;  /* the same, where yes is "*" */
extern const struct setting_type programs_type;     /* struct text_list */
extern const struct setting_type grouping_type;     /* enum grouping */
extern const struct setting_type modules_type;      /* unsigned */
extern const struct setting_type destinations_type; /* struct destinations */
extern const struct setting_type triggers_type;     /* struct triggers */

/* Appends text that parses to the same destinations, with relative files put under `folder`. */
void destinations_spell(struct buffer *out, const struct destinations *list, const char *folder);

#endif
