#include "cli/run/tracing.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/syscall.h"
#include "cli/command.h"
#include "io_probes/kernel/proc.h"
#include "io_probes/kernel/tracer/launch.h"

#include <errno.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define CANNOT "can't use --syscalls: "

/* Raw system calls keep it out of the log of an enclosing `iotree run`. */
static _Noreturn void become_tracer(const char *path, const char *prefix, int socket)
{
    const char *const arguments[] = {"iotree-tracer", prefix, NULL};

    unsetenv("LD_PRELOAD");
    setsid();
    SYSCALL(dup3, socket, STDIN_FILENO, 0);
    file_close_range(STDERR_FILENO + 1, UINT_MAX);
    SYSCALL(execve, path, arguments, environ);
    SYSCALL(exit_group, EXIT_FAILURE);
    __builtin_unreachable();
}

/* Gives 0 or an error number. */
static int start_at(struct tracing *tracing, const char *path, const char *prefix)
{
    int ends[2];

    if (access(path, X_OK) != 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;

    pid_t tracer = fork();

    if (tracer == 0)
        become_tracer(path, prefix, ends[1]);

    int error = tracer < 0 ? errno : 0;

    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        *tracing = (struct tracing){tracer, ends[0]};
    return error;
}

/* A process can have only one tracer, and the job's are ours from their start. */
static bool may_trace(void)
{
    char status[4096] = "";

    if (companion_is_left_out("syscalls"))
        return !command_error(CANNOT "this installation was built with -DIOTREE_SYSCALLS=OFF");
    if (!proc_is_ours())
        return !command_error(CANNOT "it needs a /proc that shows this process");

    file_read_text("/proc/self/status", status, sizeof status);

    uint64_t debugger = proc_value(status, "\nTracerPid:", 0);

    return !debugger ||
           !command_error(CANNOT "a debugger or another tracer (pid %d) is attached already",
                          (int)debugger);
}

bool tracing_start(struct tracing *tracing)
{
    struct buffer prefix = {0};
    struct buffer path = {0};

    if (may_trace() && command_add_prefix(&prefix)) {
        BUFFER_JOIN(&path, buffer_text(&prefix), TRACER_FILE);

        int error = start_at(tracing, buffer_text(&path), buffer_text(&prefix));

        if (error)
            command_error(CANNOT "%s: %s", buffer_text(&path), strerror(error));
    }

    buffer_free(&prefix);
    buffer_free(&path);
    return tracing->tracer != 0;
}

static bool explain_refusal(int error)
{
    char scope[8] = "";

    file_read_text("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope);
    if (error == EPERM && *scope >= '2')
        command_error(CANNOT "ptrace is refused, since kernel.yama.ptrace_scope is %c", *scope);
    else
        command_error(CANNOT "ptrace is refused (%s), as some containers and security modules do",
                      strerror(error));
    return false;
}

/* Only a process that can gain no privileges may load a filter, unless it has them all. The flag
 * keeps older kernels from slowing the program down against speculation. */
static bool load(struct tracer_reply *reply)
{
    const struct sock_fprog filter = {reply->length, reply->filter};
    long result =
        SYSCALL(seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);

    if (result == -EACCES && SYSCALL(prctl, PR_SET_NO_NEW_PRIVS, 1) == 0)
        result = SYSCALL(seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
    return result == 0 ||
           !command_error(CANNOT "seccomp filters are refused (%s)", strerror((int)-result));
}

bool tracing_submit(const struct tracing *tracing)
{
    static struct tracer_reply reply;
    pid_t self = getpid();

    /* Yama lets only an ancestor trace a process, unless that names another. */
    SYSCALL(prctl, PR_SET_PTRACER, tracing->tracer);
    if (send(tracing->socket, &self, sizeof self, MSG_NOSIGNAL) != sizeof self ||
        recv(tracing->socket, &reply, sizeof reply, 0) != sizeof reply)
        return !command_error(CANNOT "the tracer did not start");
    if (reply.error)
        return reply.length ? explain_refusal(reply.error)
                            : !command_error(CANNOT "libseccomp: %s", strerror(reply.error));
    if (!load(&reply))
        return false;

    for (int i = 0; i < TRIAL_CALLS; i++)
        SYSCALL(lseek, -1, 0, 0, 0, 0, 0);
    return true;
}

void tracing_let_go(const struct tracing *tracing)
{
    if (tracing->tracer)
        close(tracing->socket);
}

void tracing_explain_end(const struct tracing *tracing)
{
    int status = 0;

    if (tracing->tracer && waitpid(tracing->tracer, &status, WNOHANG) > 0 && WIFSIGNALED(status))
        command_error("the tracer was killed (%s), and the kernel killed the job with it",
                      strsignal(WTERMSIG(status)));
}
