#include "cli/doctor/doctor.h"

#include "base/escape.h"
#include "cli/flags.h"
#include "cli/output.h"

#include <stdarg.h>
#include <stdlib.h>

static bool has_failed;

static void print_line(const char *verdict, const char *topic, const char *format,
                       va_list arguments)
{
    struct buffer line = {0};
    char *words = NULL;

    line.failed = vasprintf(&words, format, arguments) < 0;
    buffer_format(&line, "%-5s %-10s ", verdict, topic);
    if (!line.failed) {
        escape_line(&line, words);
        free(words);
    }
    buffer_add_char(&line, '\n');
    has_failed |= output_finish(&line, stdout) != EXIT_SUCCESS;

    /* If a check hangs on a dead file system, the lines before it show which one. */
    fflush(stdout);
}

void doctor_say(enum health health, const char *topic, const char *format, ...)
{
    static const char *const verdicts[] = {"ok", "warn", "FAIL"};
    va_list arguments;

    has_failed |= health == HEALTH_FAIL;
    va_start(arguments, format);
    print_line(verdicts[health], topic, format, arguments);
    va_end(arguments);
}

void doctor_advise(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line("", "        ->", format, arguments);
    va_end(arguments);
}

static void check_settings(struct settings *settings, struct sources *sources)
{
    sources->repeats_warnings = true;
    if (!settings_read_from(settings, sources)) {
        doctor_say(HEALTH_FAIL, "settings", "some can't be used, so their defaults apply");
        doctor_advise("`iotree config` shows each, and where it comes from");
    }
    if (settings->disable) {
        doctor_say(HEALTH_FAIL, "settings", "nothing is counted while IOTREE_DISABLE is on");
        doctor_advise("unset IOTREE_DISABLE");
    }
}

int doctor_command(int argc, char **argv)
{
    static struct sources sources;
    static struct settings settings;
    const struct flag flags[] = {{0}};
    const struct syntax syntax = {
        .name = "doctor",
        .usage = "[FLAG...] [--] [PROGRAM]",
        .about = "Says what will and won't work on this machine with this environment, and what to "
                 "set. With a program or a library, it also checks the MPI and HDF5 that this "
                 "loads, without running it.\nThe status is 1 if a line says FAIL.",
        .flags = flags,
        .notes = "Settings are flags too, as `iotree run` takes them.",
        .operand = "PROGRAM",
        .settings = &sources,
    };
    char **operands = flags_read(&syntax, argc, argv);

    check_settings(&settings, &sources);
    check_glibc();
    check_proc();
    check_launcher(&settings);
    check_spool_folder(&settings);
    check_log_folder(&settings);
    if (*operands)
        check_program(*operands);
    check_collectors(&settings);
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
