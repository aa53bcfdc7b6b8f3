/* Who may read a log, and who may write into the folders that are made for logs. A site's log
 * folder is open to all its users, so nothing that is found in it is taken on trust.
 *
 * An MPI rank calls these inside the program. They leave its umask alone. */
#ifndef IOTREE_JOBLOG_WRITE_LOG_ACCESS_H
#define IOTREE_JOBLOG_WRITE_LOG_ACCESS_H

#include "base/buffer.h"

#include <sys/types.h>
#include <time.h>

/* The group that may read a log. All zeros is none. */
struct log_group {
    bool is_set;
    gid_t id;
};

/* By its name or number. There is none for "", nor for an unknown name, of which it warns. */
struct log_group log_group_find(const char *name);

/* Lets the group read a new log, if the file has that group or this user can give it. */
void log_group_admit(struct log_group group, int fd);

/* Whether that will be so for this user's logs in a folder. */
bool log_group_reaches(struct log_group group, const char *folder);

/* Makes a folder of logs that the group may read on the same terms, and nobody else. Gives 0 or an
 * error number. */
int log_group_make_folder(struct log_group group, const char *path);

/* Adds YEAR/MONTH/DAY/ to a path that is empty or ends with a slash, and makes those folders with
 * the mode and group of that top one. If another user has put something in the way, it adds only as
 * much as leads to a folder that can be written. */
void log_add_date_folders(struct buffer *path, const struct tm *day);

#endif
