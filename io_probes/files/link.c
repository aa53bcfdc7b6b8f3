#include "io_probes/files/link.h"

#include "io_probes/files/mount.h"
#include "io_probes/files/path.h"
#include "io_probes/subject.h"
#include "stats/schema/process.h"

/* Asking takes as long as an open, so a process gives up after so many files in a row that were no
 * links. */
enum { MOST_PLAIN_FILES = 256 };

static PER_PROCESS struct stats_kind targets = {.cls = &link_target_class};
static PER_PROCESS uint32_t plain_files;

/* A server may be far away, so only a local file system is asked. It is quicker than /proc. */
static bool may_be_link(const struct stats_node *record)
{
    return !mount_is_local(stats_parent(record)) || !path_is_no_link(record->name);
}

void link_note_target(struct stats_lane *lane, struct stats_node *record, int fd)
{
    struct path target;

    if (LOAD(plain_files) >= MOST_PLAIN_FILES || subject_may_forbid_calls())
        return;

    if (may_be_link(record) && path_of_descriptor(lane, fd, &target) &&
        strcmp(target.text, record->name) != 0) {
        STORE(plain_files, 0);
        stats_node_child(lane, &targets, record, target.text);
    } else {
        STORE(plain_files, LOAD(plain_files) + 1);
    }
}
