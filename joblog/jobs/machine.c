#include "joblog/jobs/machine.h"

#include "base/birth.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/syscall.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

void machine_boot_id(char id[BOOT_ID_ROOM])
{
    id[file_read_text("/proc/sys/kernel/random/boot_id", id, BOOT_ID_ROOM)] = '\0';
}

void machine_describe(struct machine *machine)
{
    struct utsname system = {0};
    struct stat space = {0};

    SYSCALL(uname, &system);
    SYSCALL(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &space, 0);

    *machine = (struct machine){.pid_namespace = space.st_ino};
    machine_boot_id(machine->boot_id);
    memcpy(machine->host, system.nodename, strlen(system.nodename));
}

bool machine_shares_pids(const struct machine *a, const struct machine *b)
{
    return a->pid_namespace == b->pid_namespace &&
           strncmp(a->boot_id, b->boot_id, BOOT_ID_ROOM) == 0;
}

/* Start times count the time that the machine slept, and the steady clock doesn't. */
static uint64_t ns_asleep(void)
{
    uint64_t steady_ns = clock_steady_ns();
    struct timespec up = {0};

    SYSCALL(clock_gettime, CLOCK_BOOTTIME, &up);

    uint64_t up_ns = clock_ns_of(up);

    return up_ns > steady_ns ? up_ns - steady_ns : 0;
}

bool machine_runs(pid_t pid, uint64_t steady_ns)
{
    char path[PROC_PATH_ROOM];

    if (SYSCALL(faccessat, AT_FDCWD, "/proc/self", F_OK) != 0)
        return pid > 0 && SYSCALL(kill, pid, 0) == 0;

    uint64_t birth = birth_read(file_proc_path(path, (uint64_t)pid, "stat"));
    uint64_t tick_ns = NS_PER_SECOND / getauxval(AT_CLKTCK);

    return birth && (birth - 1) * tick_ns <= steady_ns + ns_asleep();
}
