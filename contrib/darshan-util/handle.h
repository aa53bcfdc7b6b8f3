/* What a darshan_fd points at. */
#ifndef IOTREE_DARSHAN_UTIL_HANDLE_H
#define IOTREE_DARSHAN_UTIL_HANDLE_H

#include "contrib/darshan-util/darshan-util.h"
#include "joblog/darshan/reader.h"

struct darshan_fd_s {
    char version[LOG_VERSION_ROOM]; /* first, because PyDarshan reads it */
    char *path;
    bool shows_threads;
    struct log_reader log;
    struct log_reader *places[MODULE_IDS]; /* for each module that is being read */
    struct buffer block;                   /* the record that is being handed out */
};

/* The module's next record will be its first. */
void handle_forget_place(darshan_fd handle, unsigned id);

/* Puts the cause on stderr, and gives -1. */
int handle_report(darshan_fd handle, const char *cause);

#endif
