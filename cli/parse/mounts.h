/* The mounts that a log's trailer lists. Unlike those of the job region, none is cut at a space or
 * left out for lack of room. */
#ifndef IOTREE_CLI_PARSE_MOUNTS_H
#define IOTREE_CLI_PARSE_MOUNTS_H

#include "joblog/darshan/reader.h"

/* All zeros is a table without mounts. */
struct mount_table {
    struct id_table by_path;
    struct arena memory;
};

/* A damaged trailer is no failure here, so that the rows can be printed before it is reported. */
void mount_table_read(struct mount_table *table, struct log_reader *log);

/* The deepest mount that holds the file with this stored name, by whole components; or NULL. */
const struct job_mount *mount_table_find(const struct mount_table *table, const char *name);

void mount_table_free(struct mount_table *table);

#endif
