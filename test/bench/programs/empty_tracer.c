/* The least that a tracer can add: it stops a program at the start and end of each call, looks at
 * nothing, and never sleeps. Usage: empty_tracer PROGRAM [ARGUMENT...], for one thread. */
#include "workload.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
    need(argc >= 2, "usage");

    pid_t child = fork();

    need(child >= 0, "fork");
    if (child == 0) {
        need(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0, "ptrace");
        need(execv(argv[1], argv + 1) == 0, argv[1]);
    }

    for (;;) {
        int status = 0;
        pid_t found = waitpid(child, &status, WNOHANG);

        need(found >= 0, "waitpid");
        if (found && !WIFSTOPPED(status))
            return status != 0;
        if (found)
            need(ptrace(PTRACE_SYSCALL, child, NULL, NULL) == 0, "resume");
    }
}
