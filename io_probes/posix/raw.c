/* syscall(): what programs use for a call that their libc had no function for. It counts every file
 * call that has a wrapper, as that wrapper does. */
#include "base/reach.h"
#include "io_probes/calls/system_call.h"
#include "io_probes/interpose.h"
#include "io_probes/life/ending.h"
#include "io_probes/life/exec.h"
#include "io_probes/life/fork.h"
#include "io_probes/life/restrictions.h"
#include "io_probes/life/sharing.h"
#include "io_probes/traced.h"

typedef long syscall_function(long number, long a, long b, long c, long d, long e, long f);

static OUT_OF_LINE long count(syscall_function *real, long number, const long *a)
{
    struct system_call call;

    call.number = number;
    memcpy(call.arguments, a, sizeof call.arguments);
    system_call_begin(&call);

    long result = traced_is_so() && !runtime_lets_calls_pass()
                      ? traced_system_call(number, a)
                      : real(number, a[0], a[1], a[2], a[3], a[4], a[5]);

    system_call_end(&call, result);
    return result;
}

/* A program that sets a ring up by this function may enter it without, so a tracer follows it. */
static bool is_ours_to_count(enum call_shape shape)
{
    return shape != SHAPE_UNCOUNTED && !(shape_is_on_ring(shape) && traced_is_so());
}

/* Gives whether it is a fork: the child gets a copy of this memory, and goes on from this frame. */
static bool prepare_clone(uint64_t flags, uint64_t stack)
{
    sharing_before_clone(flags, false);
    return !(flags & (CLONE_VM | CLONE_SETTLS)) && !stack;
}

/* For the calls that need something done before them. Gives whether it is a fork, which alone needs
 * something after. */
static OUT_OF_LINE bool prepare(long number, long a, long b, long c)
{
    enum { CLONE3_FLAGS, CLONE3_STACK = 5 };
    const uint64_t *words = (const uint64_t *)a;

    switch (number) {
#ifdef __x86_64__
    case SYS_fork:
        return true;
#endif
    case SYS_clone:
        return prepare_clone((uint64_t)a, (uint64_t)b);
    case SYS_clone3:
        return reach_has(&(struct reach){0}, words, (CLONE3_STACK + 1) * sizeof *words) &&
               prepare_clone(words[CLONE3_FLAGS], words[CLONE3_STACK]);
    case SYS_unshare:
        sharing_before_unshare((uint64_t)a);
        break;
    case SYS_prctl:
        restrictions_before_prctl(a, b);
        break;
    case SYS_seccomp:
        restrictions_before_seccomp((unsigned)a, (unsigned)b, c);
        break;
    case SYS_exit_group:
        finish_at_once((int)a);
        break;
    default:
        break;
    }
    return false;
}

/* What isn't counted is a tail call, since some, like clone, don't return to a frame of ours. */
INTERPOSE(long, syscall, (long number, long a, long b, long c, long d, long e, long f))
{
    if (is_ours_to_count(system_call_shape(number)))
        return count(REAL(syscall), number, (const long[]){a, b, c, d, e, f});
    if (number == SYS_execve)
        return exec_path((const char *)a, (char *const *)b, (char *const *)c);
    if (number == SYS_execveat)
        return exec_at((int)a, (const char *)b, (char *const *)c, (char *const *)d, (int)e);

    if (!prepare(number, a, b, c))
        return REAL(syscall)(number, a, b, c, d, e, f);

    bare_fork_begin();
    return bare_fork_end(REAL(syscall)(number, a, b, c, d, e, f));
}
