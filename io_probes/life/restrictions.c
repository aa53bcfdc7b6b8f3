#include "io_probes/life/restrictions.h"

#include "io_probes/interpose.h"
#include "io_probes/life/blind_spot.h"
#include "io_probes/stdio/stream.h"

#include <errno.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>

/* It also forbids the counter. */
void restrictions_before_strict_mode(void)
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
        restrictions_before_strict_mode();
}

/* On our processors a variadic argument travels as a named one does. */
INTERPOSE(int, prctl, (int option, long a, long b, long c, long d))
{
    restrictions_before_prctl(option, a);
    return REAL(prctl)(option, a, b, c, d);
}
