#include "test/config/values.h"

#include <signal.h>

static void check_signal(const char *text, int number)
{
    struct triggers triggers;

    PARSE(triggers_type, text, triggers);
    CHECK_NUMBER(triggers.signals, UINT64_C(1) << (number - 1));
    CHECK_NUMBER(triggers.exit, false);
}

TEST(several_of_each_kind_go_together)
{
    struct triggers triggers;

    PARSE(triggers_type, "Timer: 1ms, signal:1, EXIT, timer:2us, signal:2", triggers);
    REQUIRE(triggers.exit && triggers.timer_count == 2);
    CHECK_NUMBER(triggers.timers_ns[0], 1000000);
    CHECK_NUMBER(triggers.timers_ns[1], 2000);
    CHECK_NUMBER(triggers.signals, 3);
}

TEST(none_stands_alone)
{
    struct triggers triggers = {.exit = true};

    PARSE(triggers_type, "None", triggers);
    CU_ASSERT(!triggers.exit && !triggers.timer_count && !triggers.signals);
    check_refused(&triggers_type, "none,exit", "or else none");
    check_refused(&triggers_type, ",", "or else none");
    check_refused(&triggers_type, "timer", "timer:INTERVAL");
    check_refused(&triggers_type, "timer:0", "above zero");
}

TEST(signals_go_by_name_or_number)
{
    check_signal("signal:sigusr1", SIGUSR1);
    check_signal("signal:USR2", SIGUSR2);
    check_signal("signal:15", SIGTERM);
    check_signal("signal:io", SIGIO);
    check_signal("signal:rtmin", SIGRTMIN);
    check_signal("signal:SIGRTMIN+2", SIGRTMIN + 2);
    check_signal("signal:RTMAX-1", SIGRTMAX - 1);
    check_signal("signal:64", 64);
}

TEST(signals_that_cannot_serve_are_refused_with_the_reason)
{
    static const char *const cases[][2] = {
        {"signal:KILL", "can't be caught"},  {"signal:stop", "can't be caught"},
        {"signal:11", "own faults"},         {"signal:BUS", "own faults"},
        {"signal:ILL", "own faults"},        {"signal:FPE", "own faults"},
        {"signal:TRAP", "own faults"},       {"signal:32", "C library"},
        {"signal:0", "expected a signal"},   {"signal:65", "expected a signal"},
        {"signal:", "expected a signal"},    {"signal:RTMIN+31", "expected a signal"},
        {"signal:USR", "expected a signal"}, {"signal:RTMIN-1", "expected a signal"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_refused(&triggers_type, cases[i][0], cases[i][1]);
}
