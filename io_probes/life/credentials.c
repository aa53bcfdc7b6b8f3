/* The calls that change what a process may reach. A forked child opens its spool before them, and
 * the thread of a timer or signal trigger must not change their result. */
#include "io_probes/files/path.h"
#include "io_probes/interpose.h"
#include "io_probes/life/sharing.h"
#include "runtime/runtime.h"
#include "runtime/triggers.h"

#include <sched.h>
#include <sys/types.h>

/* libc makes these in every thread, and aborts if the results differ. Capabilities belong to a
 * thread, and a program that raises its own doesn't know of ours. */
#define CHANGES_IDS(name, parameters, arguments) \
    INTERPOSE(int, name, parameters)             \
    {                                            \
        runtime_start();                         \
        trigger_thread_match_capabilities();     \
        return REAL(name) arguments;             \
    }

CHANGES_IDS(setuid, (uid_t user), (user))
CHANGES_IDS(seteuid, (uid_t effective), (effective))
CHANGES_IDS(setreuid, (uid_t actual, uid_t effective), (actual, effective))
CHANGES_IDS(setresuid, (uid_t actual, uid_t effective, uid_t saved), (actual, effective, saved))
CHANGES_IDS(setgid, (gid_t group), (group))
CHANGES_IDS(setegid, (gid_t effective), (effective))
CHANGES_IDS(setregid, (gid_t actual, gid_t effective), (actual, effective))
CHANGES_IDS(setresgid, (gid_t actual, gid_t effective, gid_t saved), (actual, effective, saved))
CHANGES_IDS(setgroups, (size_t count, const gid_t *groups), (count, groups))
CHANGES_IDS(initgroups, (const char *user, gid_t group), (user, group))

INTERPOSE(int, chroot, (const char *path))
{
    runtime_start();

    int result = REAL(chroot)(path);

    path_working_directory_changed();
    return result;
}

/* The kernel refuses some namespaces to a process with a second thread. Gives `result`. */
static int after_namespaces(bool is_paused, int result)
{
    path_working_directory_changed();
    if (is_paused)
        trigger_thread_resume();
    return result;
}

INTERPOSE(int, unshare, (int flags))
{
    sharing_before_unshare((unsigned)flags);

    bool is_paused = (flags & CLONE_NEWUSER) && trigger_thread_pause();

    return after_namespaces(is_paused, REAL(unshare)(flags));
}

INTERPOSE(int, setns, (int fd, int kinds))
{
    bool needs_one_thread = !kinds || (kinds & (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWTIME));
    bool is_paused = needs_one_thread && trigger_thread_pause();

    return after_namespaces(is_paused, REAL(setns)(fd, kinds));
}
