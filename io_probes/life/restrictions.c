#include "io_probes/life/restrictions.h"

#include "io_probes/interpose.h"
#include "io_probes/life/blind_spot.h"
#include "io_probes/stdio/stream.h"
#include "io_probes/subject.h"

#include <errno.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>

static bool has_filter;

/* The kernel then kills for any call but read, write and exit. It also forbids the counter. */
static void before_strict_mode(void)
{
    struct blind_spot spot;

    /* A thread that has a filter is refused. */
    if (SYSCALL(prctl, PR_GET_SECCOMP) != SECCOMP_MODE_DISABLED)
        return;

    streams_settle(SKIP_LOCKED);
    blind_spot_describe(&spot, BLIND_UNPROBED_AT, program_invocation_short_name,
                        "once in strict seccomp mode");
    blind_spot_note(&spot, 1);
    if (runtime_is_counting())
        runtime_stop();
}

void restrictions_before_prctl(long option, long value)
{
    if ((int)option == PR_SET_TSC && (int)value == PR_TSC_SIGSEGV)
        clock_give_up_counter();
    if ((int)option == PR_SET_SECCOMP && value == SECCOMP_MODE_STRICT)
        before_strict_mode();
    if ((int)option == PR_SET_SECCOMP && value == SECCOMP_MODE_FILTER)
        STORE(has_filter, true);
}

/* Libraries pass no filter when they only want to know whether the kernel has seccomp. */
void restrictions_before_seccomp(unsigned operation, unsigned flags, long filter)
{
    if (operation == SECCOMP_SET_MODE_STRICT && !flags && !filter)
        before_strict_mode();
    if (operation == SECCOMP_SET_MODE_FILTER && filter)
        STORE(has_filter, true);
}

bool subject_may_forbid_calls(void)
{
    return LOAD(has_filter);
}

/* On our processors a variadic argument travels as a named one does. */
INTERPOSE(int, prctl, (int option, long a, long b, long c, long d))
{
    restrictions_before_prctl(option, a);
    return REAL(prctl)(option, a, b, c, d);
}
