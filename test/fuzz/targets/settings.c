/* The input is a config file, and then the environment, with a variable on each line. */
#include "config/glob.h"
#include "config/name_template.h"
#include "config/table.h"
#include "test/fuzz/fuzz.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_VARIABLES = 64 };

static void match(const struct text_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        glob_matches(patterns->items[i], "POSIX_BYTES_READ");
        glob_covers_path(patterns->items[i], "/scratch/aaaaaaaaaaaaaaaa/[x]/out.h5");
    }
}

static void read_and_use(char **variables)
{
    char **real = environ;
    struct settings settings = {0};
    struct buffer text = {0};

    environ = variables;
    settings_read(&settings);
    environ = real;

    match(&settings.include);
    match(&settings.exclude);
    match(&settings.trace);
    match(&settings.stats_filter);
    destinations_spell(&text, &settings.stats_dest, "/here");
    for (size_t i = 0; i < settings.stats_dest.count; i++)
        if (settings.stats_dest.items[i].sink == SINK_FILE)
            name_template_expand(&text, settings.stats_dest.items[i].name);

    buffer_free(&text);
    arena_free(&settings.memory);
}

int fuzz_one(const uint8_t *bytes, size_t size)
{
    char config[64];
    char *variables[MOST_VARIABLES + 1] = {config};
    char *lines = strndup((const char *)bytes, size);
    char *rest = lines;

    snprintf(config, sizeof config, "IOTREE_CONFIG=%s", fuzz_file(bytes, size));
    read_and_use(variables);

    /* The first of a name wins, so the input can't name a file to read. */
    fuzz_file("", 0);
    for (size_t i = 1; rest && i < MOST_VARIABLES; i++)
        variables[i] = strsep(&rest, "\n");
    read_and_use(variables);

    free(lines);
    return 0;
}
