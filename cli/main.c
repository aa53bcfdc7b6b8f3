#include "cli/flags.h"
#include "cli/output.h"

#include <stdlib.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *purpose;
} commands[] = {
    {"run", run_command, "profile a program and write its log"},
    {"attach", attach_command, "watch a job that is running already"},
    {"summary", summary_command, "why a job's I/O was slow, its totals and busiest files"},
    {"diff", diff_command, "what changed between two runs or epochs"},
    {"show", show_command, "a log's files by directory, or a dump's counters as a tree"},
    {"report", companion_command, "one HTML page on a log, with findings, charts and files"},
    {"jobs", companion_command, "which users, applications or mounts cost most, over many logs"},
    {"parse", parse_command, "every counter of a log, as darshan-parser prints them"},
    {"merge", merge_command, "join the logs of ranks, nodes or steps into one"},
    {"recover", recover_command, "write the logs of jobs that were killed"},
    {"finish", finish_command, NULL}, /* for the preloaded library */
    {"collect", companion_command, "receive the snapshots of running jobs, and serve them"},
    {"top", companion_command, "running jobs, ranks and files with their rates"},
    {"doctor", doctor_command, "what will and won't work on this machine, and what to set"},
    {"config", config_command, "every setting with its value, or every counter with its meaning"},
};

#define USAGE "iotree COMMAND [ARGUMENT...]"
#define PURPOSE "what a program did to the file system"

static bool is_left_out(const struct command *command)
{
    return command->run == companion_command && companion_is_left_out(command->name);
}

static bool is_offered(const struct command *command)
{
    return command->purpose && !is_left_out(command);
}

static void print_help(FILE *out)
{
    fputs("Usage: " USAGE "\nTells " PURPOSE ".\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].purpose)
            fprintf(out, "  %-9s %s\n", commands[i].name,
                    is_left_out(&commands[i]) ? "(left out of this build)" : commands[i].purpose);
    fputs("\nEach command has its own --help. To begin: iotree run -- PROGRAM [ARGUMENT...]\n",
          out);
}

/* Prints the start of the manual page, which each command's own section then follows. */
static int print_manual(void)
{
    struct buffer text = {0};

    buffer_add_text(&text, ".SH NAME\niotree \\- tells " PURPOSE "\n.SH SYNOPSIS\n.B " USAGE
                           "\n.SH COMMANDS\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (is_offered(&commands[i]))
            flags_add_manual_item(&text, commands[i].name, commands[i].purpose);
    return output_finish(&text, stdout);
}

static void print_names(void)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (is_offered(&commands[i]))
            puts(commands[i].name);
}

static int dispatch(int argc, char **argv)
{
    const char *name = argv[0];

    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run(argc, argv);

    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        print_help(stdout);
    else if (strcmp(name, "--help=manual") == 0)
        return print_manual();
    else if (strcmp(name, "--help=completion") == 0)
        print_names();
    else if (strcmp(name, "--version") == 0)
        puts("iotree " IOTREE_VERSION);
    else
        command_refuse("unknown command '%s'", name);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }

    return command_flush(dispatch(argc - 1, argv + 1));
}
