#include "config/settings.h"

#include "bytes/warn.h"
#include "os/compiler.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool parse_text(const char *text, void *place, struct arena *memory)
{
    const char *copy = arena_copy_text(memory, text, strlen(text));

    *(const char **)place = copy ? copy : "";
    return copy != NULL;
}

static bool parse_paths(const char *text, void *place, struct arena *memory)
{
    struct text_list *list = place;

    list->count = 0;
    list->items = arena_allocate(memory, (strlen(text) + 1) * sizeof *list->items);
    while (list->items && *text) {
        size_t length = strcspn(text, ",");
        size_t kept = length;

        while (kept > 1 && text[kept - 1] == '/')
            kept--;
        if (kept && (list->items[list->count] = arena_copy_text(memory, text, kept)))
            list->count++;
        text += length + (text[length] == ',');
    }
    return list->items != NULL;
}

static bool parse_size(const char *text, void *place, struct arena *memory)
{
    static const char units[] = "KMG";
    size_t digits = strspn(text, "0123456789");
    const char *unit = text[digits] ? strchr(units, text[digits]) : NULL;
    size_t size = 0;

    (void)memory;
    if (digits == 0 || digits > 9 || text[digits + (unit != NULL)])
        return false;

    for (size_t i = 0; i < digits; i++)
        size = 10 * size + (size_t)(text[i] - '0');
    *(size_t *)place = unit ? size << (10 * (unit - units + 1)) : size;
    return true;
}

static bool parse_switch(const char *text, void *place, struct arena *memory)
{
    (void)memory;
    *(bool *)place = strcmp(text, "yes") == 0 || strcmp(text, "1") == 0;
    return *(bool *)place || strcmp(text, "no") == 0 || strcmp(text, "0") == 0;
}

#define FIELD(name) offsetof(struct settings, name)

static const struct setting {
    const char *variable;
    const char *preset;
    bool (*parse)(const char *text, void *place, struct arena *memory);
    size_t field;
} table[] = {
    {"IOTREE_STATS_DEST", "", parse_text, FIELD(stats_dest)},
    {"IOTREE_LOG_DIR", ".", parse_text, FIELD(log_dir)},
    {"IOTREE_SPOOL_DIR", "/dev/shm", parse_text, FIELD(spool_dir)},
    {"IOTREE_JOB_ID_VARIABLE", "", parse_text, FIELD(job_id_variable)},
    {"IOTREE_INCLUDE", "", parse_paths, FIELD(include)},
    {"IOTREE_EXCLUDE", "", parse_paths, FIELD(exclude)},
    {"IOTREE_MEMORY_LIMIT", "256M", parse_size, FIELD(memory_limit)},
    {"IOTREE_DISABLE", "no", parse_switch, FIELD(disable)},
    {JOB_VARIABLE, "", parse_text, FIELD(job)},
};

bool settings_read(struct settings *settings)
{
    bool all_good = true;

    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
        const char *text = secure_getenv(setting->variable);
        void *place = (char *)settings + setting->field;

        if (text && *text && setting->parse(text, place, &settings->memory))
            continue;
        if (text && *text) {
            WARN(setting->variable, "=", text, " is not a valid value");
            all_good = false;
        }
        setting->parse(setting->preset, place, &settings->memory);
    }
    return all_good;
}
