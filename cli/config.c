/* `iotree config`: the settings, or the counters of the classes that the probes count. */
#include "base/escape.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "stats/missing.h"
#include "stats/schema/blind_spot.h"
#include "stats/schema/calls.h"
#include "stats/schema/heatmap.h"
#include "stats/schema/layers.h"
#include "stats/schema/ledger.h"
#include "stats/schema/lustre.h"
#include "stats/schema/phases.h"
#include "stats/schema/process.h"
#include "stats/schema/stacks.h"
#include "stats/schema/time_bins.h"
#include "stats/schema/tracer.h"
#include "stats/schema/waits.h"
#include "transport/encode.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A layer without a word is one that only Darshan counts. */
#define PROBED_CLASS(name, id, word, cls, ...) sizeof word > 1 ? &cls##_class : NULL,

static const struct stats_class *const layer_classes[] = {LAYER_LIST(PROBED_CLASS)};
static const struct stats_class *const other_classes[] = {
    &lustre_comp_class, &heatmap_class,       &directory_class, &failure_class,     &latency_class,
    &mount_class,       &process_class,       &rank_class,      &rank_spread_class, &epoch_class,
    &blind_spot_class,  &stats_missing_class, &signalled_class, &ledger_class,      &watched_class,
    &waited_class,      &waits_class,         &stacks_class,    &sample_class,      &phase_class,
    &stretch_class,     &waited_phase_class,  &tracer_class,    &time_bins_class,
};

/* The bins of a histogram have no help of their own. */
static const char *help_of(const struct stats_counter *counter)
{
    return *counter->help                    ? counter->help
           : counter->unit == STATS_DURATION ? "time in this bin"
                                             : "calls in this bin";
}

static void add_markdown(struct buffer *text, const struct stats_class *cls)
{
    buffer_format(text, "## %s\n\nSubject: %s.\n\n", cls->name, cls->help);
    buffer_add_text(text, "| counter | unit | merge | meaning |\n|---|---|---|---|\n");

    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        buffer_format(text, "| `%s` | %s | %s | %s |\n", counter->name,
                      json_unit_names[counter->unit], json_merge_names[counter->merge],
                      help_of(counter));
    }
}

static void add_columns(struct buffer *text, const struct stats_class *cls)
{
    size_t width = 0;

    for (uint32_t i = 0; i < cls->count; i++)
        width = MAX(width, strlen(cls->counters[i].name));

    buffer_format(text, "%s: %s\n", cls->name, cls->help);
    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        buffer_format(text, "  %-*s  %-8s  %-11s  %s\n", (int)width, counter->name,
                      json_unit_names[counter->unit], json_merge_names[counter->merge],
                      help_of(counter));
    }
}

/* In columns, or as docs/counters.md has them. */
static int print_counters(bool markdown)
{
    const size_t layer_count = COUNT_OF(layer_classes);
    struct buffer text = {0};

    for (size_t i = 0; i < layer_count + COUNT_OF(other_classes); i++) {
        const struct stats_class *cls =
            i < layer_count ? layer_classes[i] : other_classes[i - layer_count];

        if (cls && i > 0)
            buffer_add_char(&text, '\n');
        if (cls)
            (markdown ? add_markdown : add_columns)(&text, cls);
    }
    return output_finish(&text, stdout);
}

static void add_origin(struct buffer *text, const struct source *source)
{
    if (source->origin == ORIGIN_FILE) {
        escape_line(text, source->file);
        buffer_format(text, ":%u", source->line);
    } else {
        buffer_add_text(text, source->origin == ORIGIN_FLAG ? "a flag" : "the environment");
    }
}

static void add_setting(struct buffer *text, const struct setting *setting,
                        const struct source *source)
{
    buffer_format(text, "%s=", setting->variable);
    escape_line(text, source->text);

    if (source->origin == ORIGIN_DEFAULT) {
        buffer_add_text(text, "  (default)\n");
    } else {
        buffer_add_text(text, "  (from ");
        add_origin(text, source);
        buffer_format(text, "; default: %s)\n", *setting->preset ? setting->preset : "none");
    }
    flags_add_indented(text, setting->help);
}

static int print_settings(struct sources *sources)
{
    struct settings settings = {0};
    struct buffer text = {0};

    sources->repeats_warnings = true;

    bool all_good = settings_read_from(&settings, sources);

    for (size_t i = 0; i < setting_count; i++)
        add_setting(&text, &setting_table[i], &sources->of[i]);

    int status = output_finish(&text, stdout);

    buffer_free(&sources->warned);
    arena_free(&settings.memory);
    return all_good ? status : EXIT_FAILURE;
}

static void add_row(struct buffer *text, const struct setting *setting)
{
    buffer_format(text, "| `%s` | `", setting->variable);
    flags_add_setting(text, setting, true);
    buffer_add_text(text, "` | ");
    if (*setting->preset)
        buffer_format(text, "`%s` ", setting->preset);
    buffer_format(text, "| %s |\n", setting->help);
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
    struct sources sources = {0};
    bool counters = false;
    bool markdown = false;
    const struct flag flags[] = {
        {"counters", 0, NULL, flag_switch, &counters,
         "print every counter instead: its class, unit, merge rule and meaning"},
        {"markdown", 0, NULL, flag_switch, &markdown,
         "print the settings or counters as the tables that the documentation holds"},
        {0},
    };
    const struct syntax syntax = {
        .name = "config",
        .usage = "[--counters] [--markdown] [FLAG...]",
        .about =
            "Prints every setting: its value, where that came from, its default and what it does. "
            "The status is 1 if a variable or the config file holds something that can't be used.",
        .flags = flags,
        .notes = "Settings are flags too, as `iotree run` takes them.",
        .settings = &sources,
        .documents_variables = true,
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (*operands)
        command_refuse("config takes only flags, not '%s'", *operands);
    if (counters)
        return print_counters(markdown);
    return markdown ? print_markdown() : print_settings(&sources);
}
