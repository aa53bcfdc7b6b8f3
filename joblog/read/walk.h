/* Finds the logs in a tree of folders, such as a site's YEAR/MONTH/DAY.
 *
 * Late logs belong to their job's, and are not found on their own. Hidden names are passed over. A
 * link to a folder is not followed, since in a site's tree anyone can plant one. */
#ifndef IOTREE_JOBLOG_READ_WALK_H
#define IOTREE_JOBLOG_READ_WALK_H

#include <stdbool.h>

/* It lasts until the visit ends. */
struct found_log {
    const char *path;      /* which starts with the top folder's */
    const char *name;      /* the end of that */
    const char *late_name; /* of its folder of late logs; NULL if it has none */
    int folder;            /* the descriptor of the folder that has both names */
};

struct log_walk {
    bool (*visit)(void *context, const struct found_log *log); /* false ends the walk */

    /* For a folder or a file that may hold logs, which the walk can't give. */
    void (*skip)(void *context, const char *path, const char *problem);
    void *context;
    bool is_in_order; /* by name, and a folder's own logs first */
};

/* Gives 0, ECANCELED if a visit ended it, or the error number of the top folder. */
int logs_walk(const char *top, const struct log_walk *walk);

#endif
