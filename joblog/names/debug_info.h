/* The module that reads an object's symbols and debug information. It looks only at files of this
 * machine, and asks no server. Its functions have one caller at a time. */
#ifndef IOTREE_JOBLOG_NAMES_DEBUG_INFO_H
#define IOTREE_JOBLOG_NAMES_DEBUG_INFO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DEBUG_INFO_MODULE "names-" IOTREE_VERSION ".so"
#define DEBUG_INFO_READER "iotree_debug_info_reader"

enum { MOST_INLINED = 16, FUNCTION_ROOM = 256, SOURCE_PATH_ROOM = 1024 };

/* What isn't known is empty, or 0. */
struct source_place {
    char function[FUNCTION_ROOM];
    char file[SOURCE_PATH_ROOM];
    unsigned line;
};

struct debug_info_reader {
    /* Takes over the descriptor. NULL if the file is no object. Without `has_lines` it reads only
     * the symbols, which is much faster. */
    void *(*open)(const char *path, int fd, bool has_lines);
    void (*close)(void *object);

    /* Fills in the innermost function at an offset, and then each that it was inlined into. Gives
     * their number, which is at least 1. */
    size_t (*find)(void *object, uint64_t offset, struct source_place places[MOST_INLINED]);
};

#endif
