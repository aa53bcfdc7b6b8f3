/* The uncompressed start of a log, which says where its regions are. Uses neither malloc nor
 * stdio. */
#ifndef IOTREE_JOBLOG_DARSHAN_HEADER_H
#define IOTREE_JOBLOG_DARSHAN_HEADER_H

#include "base/affix.h"
#include "base/buffer.h"
#include "base/cursor.h"

#include <ucs/type/status.h>

#define LOG_VERSION "3.41"
#define LOG_SUFFIX ".darshan"

enum { LOG_HEADER_SIZE = 1328, LOG_SLOTS = 64, LOG_VERSION_ROOM = 8 };
enum { LOG_ZLIB, LOG_BZIP2, LOG_UNCOMPRESSED };

/* Stored bytes of the file. Length 0 means absent. */
struct extent {
    uint64_t offset;
    uint64_t length;
};

struct log_header {
    char version[LOG_VERSION_ROOM + 1];
    uint32_t release; /* the version's digits: 300 for "3.00" */
    uint32_t size;    /* as it is stored */
    bool swapped;     /* the log is in the other byte order */
    uint8_t compression;
    uint64_t partial; /* a bit for each module that dropped records */
    struct extent names;
    struct extent modules[LOG_SLOTS]; /* by id, whatever slots the version has */
    uint32_t module_versions[LOG_SLOTS];
};

/* Always as LOG_VERSION, in this machine's byte order. */
void log_header_encode(const struct log_header *header, struct buffer *out);

/* Reads versions 3.00 to 3.41. UCS_ERR_INVALID_PARAM if these bytes are no log,
 * UCS_ERR_MESSAGE_TRUNCATED, or UCS_ERR_UNSUPPORTED for another `version`. That is "" for a file
 * that is compressed as a whole. */
ucs_status_t log_header_decode(struct cursor *in, struct log_header *header);

/* The length of a log's path without its suffix. */
static inline size_t log_file_stem_length(const char *path)
{
    size_t length = strlen(path);

    return length > strlen(LOG_SUFFIX) && ends_with(path, LOG_SUFFIX) ? length - strlen(LOG_SUFFIX)
                                                                      : length;
}

#endif
