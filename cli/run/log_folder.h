/* Tries the folder that a job's log would go to, before the job starts. */
#ifndef IOTREE_CLI_RUN_LOG_FOLDER_H
#define IOTREE_CLI_RUN_LOG_FOLDER_H

#include "base/buffer.h"
#include "config/settings.h"

/* Puts its path into the empty `folder`. Gives 0 if a file can be made there, or an error number.
 */
int log_folder_try(const struct settings *settings, struct buffer *folder);

/* Whether a file can be made where the log will go; if not, it says why on stderr. */
bool log_folder_check(const struct settings *settings);

#endif
