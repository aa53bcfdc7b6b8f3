/* One line for the user. Any thread or signal handler may warn.
 *
 * A command writes it to stderr. In a profiled program descriptor 2 may have become a data file, so
 * there it goes to the job's folder, for `iotree run` to say; or else to the stderr that the
 * process started with, if that is still open. */
#ifndef IOTREE_BASE_WARN_H
#define IOTREE_BASE_WARN_H

#include "base/file.h"

/* Writes "iotree: ", the given strings, escaped, and a newline. */
#define WARN(...) warn_pieces((const char *const[]){__VA_ARGS__, 0})

void warn_pieces(const char *const *pieces);

/* In a job's folder, a warning is a link that is named after its words, so that there is one
 * however many processes give it. It holds the steady time in 20 digits, and then the line. */
#define WARNING_PREFIX "said-"

enum { WARNING_TIME_DIGITS = 20 };

/* All zeros is a command's. Each library has its own, and sets it before there are threads. */
struct warn_route {
    const char *folder; /* borrowed; or NULL */
    bool guards_stderr;
    struct file_id first_stderr;
};

extern INTERNAL struct warn_route warn_route;

/* Sets the route of a library in a program. The first call notes which file stderr is. */
void warn_from_program(const char *folder);

/* Whether descriptor 2 is the stderr that this process started with. */
bool warn_has_first_stderr(void);

#endif
