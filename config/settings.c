#include "config/settings.h"

#include "base/affix.h"
#include "base/buffer.h"
#include "base/hash.h"
#include "base/names.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "config/glob.h"
#include "config/span.h"
#include "config/table.h"
#include "config/ucx.h"
#include "config/variables.h"

#include <fcntl.h>
#include <sys/stat.h>

/* The syntax of a config file: KEY=VALUE lines, as a shell would take them. */

/* All zeros before it is loaded. Free `bytes` afterwards. */
struct settings_file {
    struct buffer bytes;
    struct span rest;
    unsigned line; /* of the last entry, from 1 */
};

struct settings_entry {
    struct span text; /* the whole line */
    struct span key;
    struct span value;
    const char *problem; /* NULL, or why the line has no key and value */
};

enum { LARGEST_FILE = 1 << 20 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* Gives NULL, or why the file can't be used. */
static const char *settings_file_load(struct settings_file *file, const char *path)
{
    struct stat status = {0};
    int error = (int)-SYSCALL(newfstatat, AT_FDCWD, path, &status);

    if (error)
        return error_text(error);

    /* Every process reads it: a pipe would hang one, or eat the program's input. */
    if (!S_ISREG(status.st_mode))
        return strcmp(path, "/dev/null") == 0 ? NULL : "it is not a regular file";
    if (status.st_size > LARGEST_FILE)
        return "it is larger than 1 MiB";
    if ((error = buffer_add_file(&file->bytes, path)))
        return error_text(error);

    const char *text = buffer_text(&file->bytes);

    if (strlen(text) != file->bytes.size)
        return "it is binary or UTF-16: save it as UTF-8 text";
    file->rest = span_of(text);
    return NULL;
}

static struct span take_line(struct settings_file *file)
{
    struct span line = {file->rest.start, strcspn(file->rest.start, "\r\n")};
    const char *end = line.start + line.length;
    size_t ending = end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0';

    file->rest = span_after(file->rest, line.length + ending);
    file->line++;

    /* On any line, since files get joined. */
    span_take(&line, byte_order_mark);
    return span_trim(line);
}

/* As in a shell, a # starts a comment only after a blank and outside quotes. */
static const char *read_value(struct span text, struct span *value)
{
    char quote = '\0';
    char last = '=';
    size_t length = 0;

    for (; length < text.length; length++) {
        char c = text.start[length];

        if (!quote && c == '#' && (last == ' ' || last == '\t'))
            break;
        if (c == quote)
            quote = '\0';
        else if (!quote && (c == '"' || c == '\'') && strchr("=,: \t", last))
            quote = c;
        last = c;
    }

    *value = span_bare((struct span){text.start, length});
    return quote ? "its quote is never closed" : NULL;
}

/* The next line that is neither empty nor a comment; false at the end. */
static bool settings_file_next(struct settings_file *file, struct settings_entry *entry)
{
    while (file->rest.length > 0) {
        struct span line = take_line(file);

        if (line.length == 0 || line.start[0] == '#' || line.start[0] == ';')
            continue;

        *entry = (struct settings_entry){.text = line};
        if (!span_take(&line, "export "))
            span_take(&line, "export\t");

        size_t equals = span_until(line, "=");

        entry->key = span_trim((struct span){line.start, equals});
        if (equals == 0 || equals == line.length)
            entry->problem = "expected KEY=VALUE";
        else
            entry->problem = read_value(span_after(line, equals + 1), &entry->value);
        return true;
    }
    return false;
}

/* Finding the text of each setting, and warning of what is wrong. */

/* So that a file which holds something else doesn't flood the terminal. */
enum { MOST_WARNINGS = 20 };

/* Variables of ours that are not settings. */
static const char *const reserved[] = {
    WARNED_VARIABLE, RESTORED_VARIABLE,  UCX_RECEIVER_VARIABLE, "IOTREE_PEER_*",
    "IOTREE_TEST_*", "IOTREE_BUILD_DIR", "IOTREE_DXT_SEGMENT",
};

struct reading {
    struct settings *settings;
    struct sources *sources;
    const char *file; /* that the line in hand is from */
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
    uint64_t seed = hash_text(0, subject);

    buffer_add_char(&sources->warned, '<');
    buffer_add_unsigned(&sources->warned, hash_text(seed, problem));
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
        BUFFER_JOIN(&start, reading->file, ":");
        buffer_add_unsigned(&start, warning->line);
        buffer_add_text(&start, ": ");
    }
    if (warning->variable) {
        BUFFER_JOIN(&start, warning->variable, "=");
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

    if (setting && setting->type == &file_type)
        problem = "one config file can't name another";

    if (problem) {
        warn_once(reading, &(struct warning){line, NULL, keep(reading, entry->text), problem,
                                             .outcome = {"the line is ignored"}});
    } else if (setting) {
        struct source *source = &reading->sources->of[setting - setting_table];

        if (source->origin <= ORIGIN_FILE)
            *source = (struct source){keep(reading, entry->value),
                                      entry->value.length ? ORIGIN_FILE : ORIGIN_DEFAULT, line,
                                      reading->file};
    } else if (!is_reserved(keep(reading, entry->key))) {
        warn_of_name(reading, line, entry->text, name);
    }
}

static void read_file(struct reading *reading, const char *name)
{
    const struct setting *setting = setting_find(span_of(name));
    const struct source *source = &reading->sources->of[setting - setting_table];
    struct settings_file file = {0};

    if (source->origin == ORIGIN_DEFAULT)
        return;

    const char *problem = settings_file_load(&file, source->text);

    reading->file = source->text;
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

        reading->file = source->file;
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
    struct reading reading = {settings, sources, NULL};

    settings->job = "";
    for (char *const *entry = variables_all(); *entry; entry++)
        if (**entry == 'I' && starts_with(*entry, SETTING_PREFIX))
            read_variable(&reading, *entry);
    read_file(&reading, "SITE_CONFIG");
    read_file(&reading, "CONFIG");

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

const char *setting_find_problem(const struct setting *setting, const char *text)
{
    struct settings trial = {0};
    struct settings_file file = {0};
    const char *problem = setting->type->parse(text, setting_field(setting, &trial), &trial.memory);

    if (!problem && setting->type == &file_type)
        problem = settings_file_load(&file, text);

    buffer_free(&file.bytes);
    arena_free(&trial.memory);
    return problem;
}
