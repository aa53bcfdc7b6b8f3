/* Gives the native frames of a process's stacks (stats/schema/stacks.h) their functions, files and
 * lines, so that a log can be read where its programs are not.
 *
 * debug_info.h reads them with libdw. It is a module that is loaded only for a job with stacks,
 * which spares every short command the time. plain_name.h shortens what compilers call a function.
 */
#ifndef IOTREE_JOBLOG_NAMES_NAMING_H
#define IOTREE_JOBLOG_NAMES_NAMING_H

#include "base/id_table.h"
#include "stats/tree.h"

/* All zeros is a new one. It has one user at a time. */
struct naming {
    const struct debug_info_reader *reader; /* NULL if the module can't be loaded */
    bool has_tried_loading;
    struct id_table objects; /* by path and mark; NULL for one that is gone or has changed */
    struct id_table frames;  /* what each name stands for, as texts up to an empty one */
    struct arena memory;
};

/* Merges a `stacks` entry into a child of `parent`, with its frames named. Inlined functions get
 * frames of their own, and frames without a sample are left out. An object that can't be read keeps
 * its path and offsets. A lack of memory shows in the tree. */
void naming_copy_stacks(struct naming *naming, struct stats_tree *tree, struct stats_entry *parent,
                        const struct stats_entry *stacks);

void naming_free(struct naming *naming);

#endif
