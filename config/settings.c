#include "config/settings.h"

#include "base/affix.h"
#include "base/hash.h"
#include "base/warn.h"
#include "config/glob.h"
#include "config/settings_file.h"
#include "config/sources.h"
#include "config/variables.h"

/* So that a file which holds something else doesn't flood the terminal. */
enum { MOST_WARNINGS = 20 };

/* Variables of ours that are not settings. */
static const char *const reserved[] = {
    WARNED_VARIABLE, RESTORED_VARIABLE,  "IOTREE_PEER_*",
    "IOTREE_TEST_*", "IOTREE_BUILD_DIR", "IOTREE_DXT_SEGMENT",
};

struct reading {
    struct settings *settings;
    struct sources *sources;
};

static const char *keep(struct reading *reading, struct span text)
{
    const char *copy = arena_copy_text(&reading->settings->memory, text.start, text.length);

    return copy ? copy : "";
}

/* The file's name is no part of a mark, since `run` passes it on made absolute. */
static bool mark_as_warned(struct sources *sources, const char *subject, const char *problem)
{
    size_t start = sources->warned.size;
    uint64_t seed = hash_bytes(0, subject, strlen(subject));

    buffer_add_char(&sources->warned, '<');
    buffer_add_unsigned(&sources->warned, hash_bytes(seed, problem, strlen(problem)));
    buffer_add_char(&sources->warned, '>');

    const char *marks = buffer_text(&sources->warned);

    return sources->repeats_warnings || sources->warned.failed ||
           !strstr(variable_value(WARNED_VARIABLE), marks + start);
}

/* "[FILE:LINE: ][VARIABLE=]TEXT: PROBLEM; OUTCOME". The outcome may end early. */
struct warning {
    unsigned line;
    const char *variable;
    const char *text;
    const char *problem;
    const char *outcome[3];
};

static void warn_once(struct reading *reading, const struct warning *warning)
{
    struct buffer start = {0};

    if (++reading->sources->warning_count > MOST_WARNINGS ||
        !mark_as_warned(reading->sources, warning->text, warning->problem))
        return;

    if (warning->line) {
        buffer_add_text(&start, reading->settings->config);
        buffer_add_char(&start, ':');
        buffer_add_unsigned(&start, warning->line);
        buffer_add_text(&start, ": ");
    }
    if (warning->variable) {
        buffer_add_text(&start, warning->variable);
        buffer_add_char(&start, '=');
    }
    WARN(buffer_text(&start), warning->text, ": ", warning->problem, "; ", warning->outcome[0],
         warning->outcome[1], warning->outcome[2]);
    buffer_free(&start);
}

static void warn_of_name(struct reading *reading, unsigned line, struct span entry,
                         struct span name)
{
    const struct setting *nearest = setting_nearest(name);
    struct warning warning = {
        .line = line,
        .text = keep(reading, entry),
        .problem = "no such setting, so it is ignored",
        .outcome = {"`iotree config` lists them all"},
    };

    if (nearest) {
        warning.outcome[0] = "did you mean ";
        warning.outcome[1] = nearest->variable;
        warning.outcome[2] = "?";
    }
    warn_once(reading, &warning);
}

static bool is_reserved(const char *variable)
{
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (glob_matches(reserved[i], variable))
            return true;
    return false;
}

static void read_variable(struct reading *reading, const char *entry)
{
    struct span whole = {entry, strcspn(entry, "=")};
    struct span name = span_after(whole, strlen(SETTING_PREFIX));
    const char *variable = keep(reading, whole);
    const char *text = entry + whole.length + (entry[whole.length] == '=');
    const struct setting *setting = setting_find(name);
    struct span value = span_bare(span_of(text));

    if (setting && strcmp(setting->variable, variable) == 0) {
        struct source *source = &reading->sources->of[setting - setting_table];

        if (source->origin == ORIGIN_DEFAULT && value.length > 0)
            *source = (struct source){.text = keep(reading, value), .origin = ORIGIN_VARIABLE};
    } else if (strcmp(variable, JOB_VARIABLE) == 0) {
        reading->settings->job = keep(reading, span_of(text));
    } else if (value.length > 0 && !is_reserved(variable)) {
        warn_of_name(reading, 0, span_of(entry), name);
    }
}

static void read_entry(struct reading *reading, const struct settings_entry *entry, unsigned line)
{
    struct span name = entry->key;

    span_take(&name, SETTING_PREFIX);

    const struct setting *setting = setting_find(name);
    const char *problem = entry->problem;

    if (setting && setting->offset == offsetof(struct settings, config))
        problem = "one config file can't name another";

    if (problem) {
        warn_once(reading, &(struct warning){line, NULL, keep(reading, entry->text), problem,
                                             .outcome = {"the line is ignored"}});
    } else if (setting) {
        struct source *source = &reading->sources->of[setting - setting_table];

        if (source->origin <= ORIGIN_FILE)
            *source = (struct source){keep(reading, entry->value),
                                      entry->value.length ? ORIGIN_FILE : ORIGIN_DEFAULT, line};
    } else if (!is_reserved(keep(reading, entry->key))) {
        warn_of_name(reading, line, entry->text, name);
    }
}

static void read_file(struct reading *reading)
{
    const struct setting *setting = setting_find(span_of("CONFIG"));
    const struct source *source = &reading->sources->of[setting - setting_table];
    struct settings_file file = {0};

    if (source->origin == ORIGIN_DEFAULT)
        return;

    const char *problem = settings_file_load(&file, source->text);

    reading->settings->config = source->text;
    if (problem) {
        warn_once(reading, &(struct warning){0, setting->variable, source->text, problem,
                                             .outcome = {"the file is ignored"}});
        reading->sources->of[setting - setting_table] = (struct source){0};
    }
    for (struct settings_entry entry; settings_file_next(&file, &entry);)
        read_entry(reading, &entry, file.line);
    buffer_free(&file.bytes);
}

static void parse(struct reading *reading, const struct setting *setting, struct source *source)
{
    void *field = setting_field(setting, reading->settings);
    struct arena *memory = &reading->settings->memory;

    if (source->origin != ORIGIN_DEFAULT) {
        const char *problem = setting->type->parse(source->text, field, memory);

        if (!problem)
            return;
        warn_once(reading,
                  &(struct warning){source->line, setting->variable, source->text, problem,
                                    .outcome = {"using the default (",
                                                *setting->preset ? setting->preset : "none", ")"}});
    }

    *source = (struct source){.text = setting->preset};
    setting->type->parse(setting->preset, field, memory);
}

bool settings_read_from(struct settings *settings, struct sources *sources)
{
    struct reading reading = {settings, sources};

    settings->job = "";
    for (char *const *entry = variables_all(); *entry; entry++)
        if (**entry == 'I' && starts_with(*entry, SETTING_PREFIX))
            read_variable(&reading, *entry);
    read_file(&reading);

    for (size_t i = 0; i < setting_count; i++)
        parse(&reading, &setting_table[i], &sources->of[i]);
    return sources->warning_count == 0;
}

bool settings_read(struct settings *settings)
{
    struct sources sources = {0};
    bool all_good = settings_read_from(settings, &sources);

    buffer_free(&sources.warned);
    return all_good;
}
