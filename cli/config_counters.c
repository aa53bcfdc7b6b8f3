#include "cli/config_counters.h"

#include "cli/output.h"
#include "stats/missing.h"
#include "stats/schema/blind_spot.h"
#include "stats/schema/calls.h"
#include "stats/schema/hdf5.h"
#include "stats/schema/heatmap.h"
#include "stats/schema/lustre.h"
#include "stats/schema/mpiio.h"
#include "stats/schema/pnetcdf.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"
#include "stats/schema/stdio.h"
#include "transport/json.h"

#include <string.h>

static const struct stats_class *const classes[] = {
    &posix_class,   &stdio_class,        &mpiio_class,         &h5f_class,
    &h5d_class,     &pnetcdf_file_class, &pnetcdf_var_class,   &lustre_comp_class,
    &heatmap_class, &directory_class,    &failure_class,       &latency_class,
    &mount_class,   &process_class,      &rank_class,          &rank_spread_class,
    &epoch_class,   &blind_spot_class,   &stats_missing_class,
};

/* The bins of a histogram have no help of their own. */
static const char *help_of(const struct stats_counter *counter)
{
    return *counter->help ? counter->help : "calls in this bin";
}

static void add_markdown(struct buffer *text, const struct stats_class *cls)
{
    output_format(text, "## %s\n\nSubject: %s.\n\n", cls->name, cls->help);
    buffer_add_text(text, "| counter | unit | merge | meaning |\n|---|---|---|---|\n");

    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        output_format(text, "| `%s` | %s | %s | %s |\n", counter->name,
                      json_unit_names[counter->unit], json_merge_names[counter->merge],
                      help_of(counter));
    }
}

static void add_columns(struct buffer *text, const struct stats_class *cls)
{
    size_t width = 0;

    for (uint32_t i = 0; i < cls->count; i++)
        if (strlen(cls->counters[i].name) > width)
            width = strlen(cls->counters[i].name);

    output_format(text, "%s: %s\n", cls->name, cls->help);
    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        output_format(text, "  %-*s  %-8s  %-11s  %s\n", (int)width, counter->name,
                      json_unit_names[counter->unit], json_merge_names[counter->merge],
                      help_of(counter));
    }
}

int config_print_counters(bool markdown)
{
    struct buffer text = {0};

    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (i > 0)
            buffer_add_char(&text, '\n');
        if (markdown)
            add_markdown(&text, classes[i]);
        else
            add_columns(&text, classes[i]);
    }
    return output_finish(&text, stdout);
}
