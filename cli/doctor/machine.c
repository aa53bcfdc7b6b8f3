/* The checks of glibc, of /proc, and of the launcher's variables. */
#include "base/file.h"
#include "base/human.h"
#include "cli/command.h"
#include "cli/doctor/doctor.h"
#include "cli/run/environment.h"
#include "config/variables.h"
#include "io_probes/kernel/proc.h"
#include "io_probes/mpi/reduce/shutdown.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

static bool check_own_library(const char *name, const char *loss)
{
    struct buffer path = {0};
    struct buffer answer = {0};
    bool is_found = command_add_prefix(&path);
    const struct load load = {BUFFER_JOIN(&path, "/lib/", name), NULL, NULL};
    bool loads = is_found && loader_list(&load, &answer);

    if (!loads) {
        doctor_say(HEALTH_FAIL, "glibc", "%s: %s", loss, buffer_text(&answer));
        doctor_advise("it needs glibc 2.28 or later, and a whole installation with its libraries");
    }
    buffer_free(&answer);
    buffer_free(&path);
    return loads;
}

void check_glibc(void)
{
    struct utsname system;

    uname(&system);
    if (check_own_library(PROBES_FILE, "the probes don't load") &&
        check_own_library(MPI_MODULE_FILE, "MPI ranks can't write one log"))
        doctor_say(HEALTH_OK, "glibc", "the probes load on glibc %s, Linux %s, %s, %ld KiB pages",
                   gnu_get_libc_version(), system.release, system.machine,
                   sysconf(_SC_PAGESIZE) / 1024);
}

/* Gives 0 or an error number. Some files refuse only when they are read. */
static int try_reading(pid_t pid, const char *name)
{
    char path[PROC_PATH_ROOM];
    char byte;
    int fd = open(file_proc_path(path, (uint64_t)pid, name), O_RDONLY | O_CLOEXEC);
    int error = fd < 0 || (read(fd, &byte, 1) < 0 && errno != EISDIR) ? errno : 0;

    if (fd >= 0)
        close(fd);
    return error;
}

static void check_child_in_proc(pid_t child)
{
    static const struct {
        const char *name;
        const char *loss;
    } files[] = {
        {"stat", "a job may be taken for dead while it runs"},
        {"fd", "timed dumps can't reach a program's streams"},
        {"environ", "`iotree top` can't tell a process's job and rank"},
        {"io", "the kernel's own count of a job's bytes is hidden"},
        {"syscall", "the calls in which a job waits are hidden"},
    };
    bool allows_all = true;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        int error = try_reading(child, files[i].name);

        if (error)
            doctor_say(HEALTH_WARN, "/proc", "a child's %s can't be read (%s): %s", files[i].name,
                       strerror(error), files[i].loss);
        allows_all &= !error;
    }

    if (allows_all)
        doctor_say(HEALTH_OK, "/proc", "it shows a child's stat, fd, environ, io and syscall");
    else
        doctor_advise("counts stay exact; the usual causes are kernel.yama.ptrace_scope above 1, "
                      "and a container's policy");
}

void check_proc(void)
{
    if (!proc_is_ours()) {
        doctor_say(HEALTH_WARN, "/proc",
                   "it is missing, or another pid namespace's: inherited "
                   "files may have no names, and reused pids go unnoticed");
        doctor_advise("mount a /proc of its own in the container");
        return;
    }

    pid_t child = fork();

    if (child == 0)
        _exit(pause());
    if (child < 0) {
        doctor_say(HEALTH_WARN, "/proc", "no child can be started to try it: %s", strerror(errno));
        return;
    }

    check_child_in_proc(child);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

void check_launcher(const struct settings *settings)
{
    struct launcher_place place = launcher_place();
    const char *job = job_name_from_scheduler(variables_all(), settings->job_id_variable);
    struct buffer task = {0};

    if (place.launched)
        buffer_format(&task, "rank %u", place.rank);
    if (place.size)
        buffer_format(&task, " of %u", place.size);

    doctor_say(HEALTH_OK, "job", "%s%s, and %s", *job ? "the job's id is " : "no scheduler's job",
               job, place.launched ? buffer_text(&task) : "no launcher's task");
    buffer_free(&task);
}
