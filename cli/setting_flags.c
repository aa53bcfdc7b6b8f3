#include "cli/setting_flags.h"

#include "cli/command.h"
#include "cli/output.h"
#include "config/settings_file.h"

#include <ctype.h>
#include <stdlib.h>

enum { FIRST_SETTING_OPTION = 0x100, HELP_WIDTH = 88 };

static char flag_letter(char c)
{
    return (char)(c == '_' ? '-' : tolower((unsigned char)c));
}

void setting_flags_prepare(struct setting_flags *flags, const struct option *own)
{
    struct option *next = flags->options;

    while (own->name && next < flags->options + MOST_OWN_OPTIONS)
        *next++ = *own++;

    for (size_t i = 0; i < setting_count; i++) {
        const struct setting *setting = &setting_table[i];
        const char *name = setting_name(setting);
        const char *alias = setting_alias(setting);
        int argument = setting->type->placeholder ? required_argument : optional_argument;
        int option = FIRST_SETTING_OPTION + (int)i;

        for (size_t at = 0; name[at] && at < LONGEST_SETTING_NAME; at++)
            flags->names[i][at] = flag_letter(name[at]);

        *next++ = (struct option){flags->names[i], argument, NULL, option};
        if (alias)
            *next++ = (struct option){flags->names[i] + (alias - name), argument, NULL, option};
    }
}

static const char *join(struct arena *memory, const char *first, const char *second)
{
    size_t size = strlen(first) + strlen(second) + sizeof ",";
    char *both = arena_allocate(memory, size);

    if (both)
        snprintf(both, size, "%s,%s", first, second);
    return both;
}

static const char *find_problem(const struct setting *setting, const char *text)
{
    struct settings trial = {0};
    struct settings_file file = {0};
    const char *problem = setting->type->parse(text, setting_field(setting, &trial), &trial.memory);

    if (!problem && trial.config)
        problem = settings_file_load(&file, trial.config);

    buffer_free(&file.bytes);
    arena_free(&trial.memory);
    return problem;
}

int setting_flags_take(struct setting_flags *flags, char **argv, int option)
{
    if (option < FIRST_SETTING_OPTION)
        return command_bad_option(argv, option);

    size_t index = (size_t)(option - FIRST_SETTING_OPTION);
    const struct setting *setting = &setting_table[index];
    struct source *source = &flags->sources.of[index];
    const char *text = optarg ? optarg : "yes";

    if (span_bare(span_of(text)).length == 0)
        return command_usage_error(argv[0], "--%s needs a value", flags->names[index]);
    if (setting->type->is_list && source->text &&
        !(text = join(&flags->memory, source->text, text)))
        return command_error("--%s: " NO_MEMORY_FOR_VALUE, flags->names[index]);

    const char *problem = find_problem(setting, text);
    if (problem)
        return command_usage_error(argv[0], "--%s %s: %s", flags->names[index], text, problem);

    *source = (struct source){.text = text, .origin = ORIGIN_FLAG};
    return EXIT_SUCCESS;
}

void setting_flag_spell(struct buffer *out, const struct setting *setting, bool alias)
{
    const char *name = alias ? setting_alias(setting) : NULL;

    buffer_add_text(out, "--");
    for (name = name ? name : setting_name(setting); *name; name++)
        buffer_add_char(out, flag_letter(*name));
    if (setting->type->placeholder)
        output_format(out, " %s%s", setting->type->placeholder,
                      setting->type->is_list ? ",..." : "");
}

void setting_help_wrap(struct buffer *out, const struct setting *setting)
{
    for (const char *rest = setting->help; *rest;) {
        size_t length = strlen(rest);
        const char *space = length > HELP_WIDTH ? memrchr(rest, ' ', HELP_WIDTH) : NULL;

        if (space)
            length = (size_t)(space - rest);
        output_format(out, "      %.*s\n", (int)length, rest);
        rest += length + (space != NULL);
    }
}

int setting_flags_print_help(void)
{
    struct buffer text = {0};

    for (size_t i = 0; i < setting_count; i++) {
        const struct setting *setting = &setting_table[i];

        buffer_add_text(&text, "  ");
        if (setting_alias(setting)) {
            setting_flag_spell(&text, setting, true);
            buffer_add_text(&text, " or ");
        }
        setting_flag_spell(&text, setting, false);
        if (*setting->preset)
            output_format(&text, " (default: %s)", setting->preset);
        buffer_add_char(&text, '\n');
        setting_help_wrap(&text, setting);
    }
    return output_finish(&text, stdout);
}
