#include "base/escape.h"
#include "cli/command.h"
#include "cli/config_counters.h"
#include "cli/output.h"
#include "cli/setting_flags.h"

#include <stdlib.h>

static const char help[] =
    "Usage: iotree config [--counters] [--markdown] [FLAG...]\n"
    "Prints every setting: its value, where that came from, its default and what it does.\n"
    "The status is 1 if a variable or the config file holds something that can't be used.\n\n"
    "  --counters  print every counter instead: its class, unit, merge rule and meaning\n"
    "  --markdown  print the settings or counters as the tables that the documentation holds\n\n"
    "Settings, as `iotree run` takes them:\n";

static void add_origin(struct buffer *text, const struct source *source, const char *file)
{
    if (source->origin == ORIGIN_FILE) {
        escape_line(text, file);
        output_format(text, ":%u", source->line);
    } else {
        buffer_add_text(text, source->origin == ORIGIN_FLAG ? "a flag" : "the environment");
    }
}

static void add_setting(struct buffer *text, const struct setting *setting,
                        const struct source *source, const char *file)
{
    output_format(text, "%s=", setting->variable);
    escape_line(text, source->text);

    if (source->origin == ORIGIN_DEFAULT) {
        buffer_add_text(text, "  (default)\n");
    } else {
        buffer_add_text(text, "  (from ");
        add_origin(text, source, file);
        output_format(text, "; default: %s)\n", *setting->preset ? setting->preset : "none");
    }
    setting_help_wrap(text, setting);
}

static int print_settings(struct sources *sources)
{
    struct settings settings = {0};
    struct buffer text = {0};

    sources->repeats_warnings = true;

    bool all_good = settings_read_from(&settings, sources);

    for (size_t i = 0; i < setting_count; i++)
        add_setting(&text, &setting_table[i], &sources->of[i], settings.config);

    int status = output_finish(&text, stdout);

    buffer_free(&sources->warned);
    arena_free(&settings.memory);
    return all_good ? status : EXIT_FAILURE;
}

static void add_row(struct buffer *text, const struct setting *setting)
{
    output_format(text, "| `%s` | `", setting->variable);
    setting_flag_spell(text, setting, true);
    buffer_add_text(text, "` | ");
    if (*setting->preset)
        output_format(text, "`%s` ", setting->preset);
    output_format(text, "| %s |\n", setting->help);
}

static int print_markdown(void)
{
    struct buffer text = {0};

    buffer_add_text(&text, "| variable | flag | default | meaning |\n|---|---|---|---|\n");
    for (size_t i = 0; i < setting_count; i++)
        add_row(&text, &setting_table[i]);
    return output_finish(&text, stdout);
}

int config_command(int argc, char **argv)
{
    static const struct option own[] = {
        {"counters", no_argument, NULL, 'c'},
        {"markdown", no_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static struct setting_flags flags;
    bool counters = false;
    bool markdown = false;

    setting_flags_prepare(&flags, own);
    for (int option; (option = getopt_long(argc, argv, ":h", flags.options, NULL)) != -1;) {
        int status = EXIT_SUCCESS;

        switch (option) {
        case 'c':
            counters = true;
            break;
        case 'm':
            markdown = true;
            break;
        case 'h':
            fputs(help, stdout);
            return setting_flags_print_help();
        default:
            status = setting_flags_take(&flags, argv, option);
        }
        if (status != EXIT_SUCCESS)
            return status;
    }

    if (optind < argc)
        return command_usage_error(argv[0], "config takes only flags, not '%s'", argv[optind]);
    if (counters)
        return config_print_counters(markdown);
    return markdown ? print_markdown() : print_settings(&flags.sources);
}
