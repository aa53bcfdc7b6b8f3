/* The calls that change what a process may reach. A forked child opens its spool before them, and
 * the thread of a timer or signal trigger must not change their result. */
#include "io_probes/files/path.h"
#include "io_probes/interpose.h"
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

/* The kernel refuses some namespaces to a process with a second thread. */
#define NEEDS_ONE_THREAD(name, parameters, arguments, condition) \
    INTERPOSE(int, name, parameters)                             \
    {                                                            \
        bool is_paused = (condition) && trigger_thread_pause();  \
        int result = REAL(name) arguments;                       \
                                                                 \
        if (is_paused)                                           \
            trigger_thread_resume();                             \
        return result;                                           \
    }

NEEDS_ONE_THREAD(unshare, (int flags), (flags), (flags & CLONE_NEWUSER))
NEEDS_ONE_THREAD(setns, (int fd, int kinds), (fd, kinds),
                 !kinds || (kinds & (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWTIME)))
