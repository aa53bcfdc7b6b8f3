/* The names by which people know files: a renamed file's last name, and a link's target. Records
 * keep the names that the program used, as Darshan's do. */
#ifndef IOTREE_JOBLOG_ANALYSIS_ALIASES_H
#define IOTREE_JOBLOG_ANALYSIS_ALIASES_H

#include "joblog/read/job_reader.h"

/* All zeros has none. Names are escaped, as those of rows are. */
struct aliases {
    struct id_table by_name;
    struct id_table last_opens; /* by name */
    struct arena memory;
};

/* False when memory runs out. */
bool aliases_add_row(struct aliases *aliases, const struct job_reader *reader,
                     const struct job_row *row, const struct role_columns *columns);

/* Once all rows are in: the name itself, or another that lasts as long as the aliases. A file in a
 * renamed directory has moved with it. A name that was written again after its rename, or was
 * renamed to several others, stands for more than one file and stays as it is. */
const char *aliases_last_name(struct aliases *aliases, const char *name);

void aliases_free(struct aliases *aliases);

#endif
