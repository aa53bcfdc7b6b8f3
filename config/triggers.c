/* The grammar of IOTREE_STATS_TRIGGER. */
#include "config/quantity.h"
#include "config/types.h"

#include <signal.h>

enum { LAST_CLASSIC_SIGNAL = 31, LAST_SIGNAL = 64 };

/* What follows RTMIN or RTMAX: nothing, or a sign and a distance. Gives 0 if it is neither. */
static int realtime_signal(struct span text, int base, const char *sign, int direction)
{
    uint64_t distance = 0;

    if (text.length > 0 && !(span_take(&text, sign) &&
                             quantity_whole(text, (uint64_t)(SIGRTMAX - SIGRTMIN), &distance)))
        return 0;
    return base + direction * (int)distance;
}

/* 0 if it names none. */
static int signal_number(struct span text)
{
    static const struct word synonyms[] = {{"IO", SIGIO}, {"IOT", SIGABRT}, {"CLD", SIGCHLD}, {0}};
    uint64_t number;

    if (quantity_whole(text, LAST_SIGNAL, &number))
        return (int)number;

    span_take(&text, "SIG");
    if (span_take(&text, "RTMIN"))
        return realtime_signal(text, SIGRTMIN, "+", 1);
    if (span_take(&text, "RTMAX"))
        return realtime_signal(text, SIGRTMAX, "-", -1);

    for (int classic = 1; classic <= LAST_CLASSIC_SIGNAL; classic++)
        if (sigabbrev_np(classic) && span_is(text, sigabbrev_np(classic)))
            return classic;

    const struct word *synonym = span_find(text, synonyms);
    return synonym ? (int)synonym->value : 0;
}

static const char *add_signal(struct triggers *triggers, struct span text)
{
    int number = signal_number(text);

    if (number <= 0 || number > LAST_SIGNAL)
        return "expected a signal such as USR1, SIGHUP, 10 or RTMIN+2";
    if (number == SIGKILL || number == SIGSTOP)
        return "KILL and STOP can't be caught: choose a signal such as USR1";
    if (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
        number == SIGTRAP)
        return "SEGV, BUS, ILL, FPE and TRAP report the program's own faults: choose a signal "
               "such as USR1";
    if (number > LAST_CLASSIC_SIGNAL && number < SIGRTMIN)
        return "the C library keeps that signal for itself: choose one such as USR1 or RTMIN";

    triggers->signals |= UINT64_C(1) << (number - 1);
    return NULL;
}

static const char *parse_triggers(const char *text, void *field, struct arena *memory)
{
    static const char expected[] =
        "expected a comma list of exit, timer:INTERVAL or signal:SIG, or else none";
    struct triggers *triggers = field;
    struct span rest = span_of(text);
    size_t count = span_count_items(rest);
    const char *problem = count > 0 ? NULL : expected;
    uint64_t *timers = NULL;

    *triggers = (struct triggers){0};
    for (struct span item; !problem && span_take_item(&rest, &item);) {
        if (span_is(item, "exit")) {
            triggers->exit = true;
        } else if (span_take(&item, "signal:")) {
            problem = add_signal(triggers, item);
        } else if (span_take(&item, "timer:")) {
            if (!timers && !(timers = arena_allocate(memory, count * sizeof *timers)))
                return NO_MEMORY_FOR_VALUE;
            problem = quantity_interval(item, &timers[triggers->timer_count++]);
        } else if (count > 1 || !span_is(item, "none")) {
            problem = expected;
        }
    }

    triggers->timers_ns = timers;
    return problem;
}

const struct setting_type triggers_type = {parse_triggers, "TRIGGER", .is_list = true};
