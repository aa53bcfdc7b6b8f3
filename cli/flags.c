#include "cli/flags.h"

#include "cli/output.h"
#include "config/quantity.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

enum { MOST_FLAGS = 32, HELP_WIDTH = 94, HELP_INDENT = 6 };

/* What getopt_long gives for a flag without a letter, and for a setting, is one of these plus its
 * place in its table. */
enum { FIRST_FLAG = 0x100, FIRST_SETTING = FIRST_FLAG + MOST_FLAGS };

struct flag_name {
    char text[LONGEST_SETTING_NAME + 1];
};

/* The tables of a syntax as getopt_long takes them. */
struct getopt_tables {
    char letters[sizeof "+:h" + 2 * (size_t)MOST_FLAGS];
    struct option options[MOST_FLAGS + 2 * MOST_SETTINGS + 2];
    struct flag_name setting_names[2 * MOST_SETTINGS];
};

static size_t count_settings(const struct syntax *syntax)
{
    return syntax->settings ? setting_count : 0;
}

/* LOG_DIR becomes log-dir. */
static struct flag_name flag_name_of(const char *name)
{
    struct flag_name flag = {0};

    for (size_t at = 0; name[at] && at < LONGEST_SETTING_NAME; at++)
        flag.text[at] = (char)(name[at] == '_' ? '-' : tolower((unsigned char)name[at]));
    return flag;
}

void flags_add_setting(struct buffer *out, const struct setting *setting, bool alias)
{
    const char *name = alias ? setting_alias(setting) : NULL;

    buffer_format(out, "--%s", flag_name_of(name ? name : setting_name(setting)).text);
    if (setting->type->placeholder)
        buffer_format(out, " %s%s", setting->type->placeholder,
                      setting->type->is_list ? ",..." : "");
}

/* Help, manual page and completion */

static void add_wrapped(struct buffer *out, const char *text, int indent, bool continues_line)
{
    size_t width = HELP_WIDTH - (size_t)indent;

    for (; *text; continues_line = false) {
        size_t length = strcspn(text, "\n");
        const char *space = length > width ? memrchr(text, ' ', width) : NULL;

        if (space)
            length = (size_t)(space - text);
        buffer_format(out, "%*s%.*s\n%s", continues_line ? 0 : indent, "", (int)length, text,
                      text[length] == '\n' ? "\n" : "");
        text += length + (text[length] != '\0');
    }
}

void flags_add_indented(struct buffer *out, const char *help)
{
    add_wrapped(out, help, HELP_INDENT, false);
}

/* What stands in `backquotes` becomes bold. */
static void add_roff(struct buffer *out, const char *text)
{
    bool is_bold = false;

    for (const char *at = text; *at; at++) {
        if (*at == '`') {
            is_bold = !is_bold;
            buffer_add_text(out, is_bold ? "\\fB" : "\\fR");
        } else if (*at == '\n') {
            buffer_add_text(out, "\n.PP\n");
        } else if (*at == '\'') {
            buffer_add_text(out, "\\(aq");
        } else {
            buffer_add_text(out, *at == '-' ? "\\" : "");
            buffer_add_char(out, *at);
        }
    }
}

void flags_add_manual_item(struct buffer *out, const char *term, const char *help)
{
    buffer_add_text(out, ".TP\n\\fB");
    add_roff(out, term);
    buffer_add_text(out, "\\fR\n");
    add_roff(out, help);
    buffer_add_char(out, '\n');
}

/* Gives "-o, --output FILE", which lasts until `term` changes. */
static const char *spell_flag(struct buffer *term, const struct flag *flag)
{
    term->size = 0;
    if (flag->letter)
        buffer_format(term, "-%c, ", flag->letter);
    buffer_format(term, "--%s", flag->name);
    if (flag->value)
        buffer_format(term, " %s", flag->value);
    return buffer_text(term);
}

static const char *spell_setting(struct buffer *term, const struct setting *setting,
                                 bool as_variable)
{
    term->size = 0;
    if (as_variable) {
        buffer_add_text(term, setting->variable);
    } else {
        if (setting_alias(setting)) {
            flags_add_setting(term, setting, true);
            buffer_add_text(term, " or ");
        }
        flags_add_setting(term, setting, false);
    }

    if (*setting->preset)
        buffer_format(term, " (default: %s)", setting->preset);
    return buffer_text(term);
}

static void add_help(struct buffer *out, const struct syntax *syntax)
{
    struct buffer term = {0};
    int widest = 0;

    for (const struct flag *flag = syntax->flags; flag->name; flag++)
        if ((int)strlen(spell_flag(&term, flag)) > widest)
            widest = (int)term.size;

    buffer_format(out, "Usage: iotree %s %s\n", syntax->name, syntax->usage);
    add_wrapped(out, syntax->about, 0, false);
    buffer_add_char(out, '\n');
    for (const struct flag *flag = syntax->flags; flag->name; flag++) {
        buffer_format(out, "  %-*s  ", widest, spell_flag(&term, flag));
        add_wrapped(out, flag->help, 2 + widest + 2, true);
    }

    if (syntax->notes) {
        buffer_add_char(out, '\n');
        add_wrapped(out, syntax->notes, 0, false);
    }
    if (syntax->settings)
        buffer_add_char(out, '\n');
    for (size_t i = 0; i < count_settings(syntax); i++) {
        buffer_format(out, "  %s\n", spell_setting(&term, &setting_table[i], false));
        flags_add_indented(out, setting_table[i].help);
    }
    buffer_free(&term);
}

static void add_manual(struct buffer *out, const struct syntax *syntax)
{
    struct buffer term = {0};

    buffer_add_text(out, ".SH IOTREE ");
    for (const char *at = syntax->name; *at; at++)
        buffer_add_char(out, (char)toupper((unsigned char)*at));

    buffer_format(&term, "`iotree %s %s`\n%s", syntax->name, syntax->usage, syntax->about);
    buffer_add_char(out, '\n');
    add_roff(out, buffer_text(&term));
    buffer_add_char(out, '\n');
    for (const struct flag *flag = syntax->flags; flag->name; flag++)
        flags_add_manual_item(out, spell_flag(&term, flag), flag->help);

    if (syntax->notes) {
        buffer_add_text(out, ".PP\n");
        add_roff(out, syntax->notes);
        buffer_add_char(out, '\n');
    }
    if (syntax->documents_variables)
        buffer_add_text(out, ".SH ENVIRONMENT\n");
    for (const struct setting *setting = setting_table;
         setting < setting_table + count_settings(syntax); setting++)
        flags_add_manual_item(out, spell_setting(&term, setting, syntax->documents_variables),
                              setting->help);
    buffer_free(&term);
}

/* A line for each spelling of each flag, with the name of its value if it takes one. */
static void add_completion(struct buffer *out, const struct syntax *syntax)
{
    buffer_format(out, "operand %s\n--help\n", syntax->operand ? syntax->operand : "");
    for (const struct flag *flag = syntax->flags; flag->name; flag++) {
        const char *value = flag->value ? flag->value : "";

        buffer_format(out, "--%s %s\n", flag->name, value);
        if (flag->letter)
            buffer_format(out, "-%c %s\n", flag->letter, value);
    }

    for (size_t i = 0; i < 2 * count_settings(syntax); i++) {
        flags_add_setting(out, &setting_table[i / 2], i % 2);
        buffer_add_char(out, '\n');
    }
}

/* Parsing */

void flag_switch(const struct flag *flag, const char *text)
{
    (void)text;
    *(bool *)flag->field = true;
}

void flag_text(const struct flag *flag, const char *text)
{
    *(const char **)flag->field = text;
}

void flag_interval(const struct flag *flag, const char *text)
{
    flag_judge(flag, text, quantity_interval(span_of(text), flag->field));
}

void flag_judge(const struct flag *flag, const char *text, const char *problem)
{
    if (problem)
        command_refuse("--%s %s: %s", flag->name, text, problem);
}

static void take_setting(const struct syntax *syntax, size_t index, const char *text)
{
    static struct arena joined_lists;
    const struct setting *setting = &setting_table[index];
    const struct flag_name name = flag_name_of(setting_name(setting));
    struct source *source = &syntax->settings->of[index];

    if (span_bare(span_of(text)).length == 0)
        command_refuse("--%s needs a value", name.text);

    if (setting->type->is_list && source->text) {
        size_t size = strlen(source->text) + strlen(text) + sizeof ",";
        char *both = arena_allocate(&joined_lists, size);

        if (!both)
            exit(command_error("--%s: " NO_MEMORY_FOR_VALUE, name.text));
        snprintf(both, size, "%s,%s", source->text, text);
        text = both;
    }

    const char *problem = setting_find_problem(setting, text);
    if (problem)
        command_refuse("--%s %s: %s", name.text, text, problem);

    *source = (struct source){.text = text, .origin = ORIGIN_FLAG};
}

static int code_of(const struct syntax *syntax, const struct flag *flag)
{
    return flag->letter ? flag->letter : FIRST_FLAG + (int)(flag - syntax->flags);
}

static void fill_tables(struct getopt_tables *tables, const struct syntax *syntax)
{
    bool takes_program = syntax->operand && strcmp(syntax->operand, "PROGRAM") == 0;
    struct option *option = tables->options;
    struct flag_name *name = tables->setting_names;

    /* With '+' getopt stops at the first operand, and with ':' it prints no errors of its own. */
    char *letter = stpcpy(tables->letters, takes_program ? "+:h" : ":h");

    *option++ = (struct option){"help", optional_argument, NULL, 'h'};
    for (const struct flag *flag = syntax->flags; flag->name; flag++) {
        int argument = flag->value ? required_argument : no_argument;

        if (flag == syntax->flags + MOST_FLAGS)
            abort();
        *option++ = (struct option){flag->name, argument, NULL, code_of(syntax, flag)};
        if (flag->letter)
            letter += sprintf(letter, flag->value ? "%c:" : "%c", flag->letter);
    }

    for (size_t i = 0; i < count_settings(syntax); i++) {
        const struct setting *setting = &setting_table[i];
        const char *const names[] = {setting_name(setting), setting_alias(setting), NULL};
        int argument = setting->type->placeholder ? required_argument : optional_argument;

        for (const char *const *each = names; *each; each++, name++) {
            *name = flag_name_of(*each);
            *option++ = (struct option){name->text, argument, NULL, FIRST_SETTING + (int)i};
        }
    }
}

/* `code` is what getopt_long gave for `word`: ':' if its value is missing. */
static _Noreturn void refuse(const char *word, int code)
{
    if (code == ':')
        command_refuse("%s needs a value", word);
    if (optopt && strncmp(word, "--", 2) != 0)
        command_refuse("unknown option -%c", optopt);
    command_refuse("unknown option %s", word);
}

static _Noreturn void print_help(const struct syntax *syntax, const char *word, const char *form)
{
    struct buffer text = {0};

    if (!form)
        add_help(&text, syntax);
    else if (strcmp(form, "manual") == 0)
        add_manual(&text, syntax);
    else if (strcmp(form, "completion") == 0)
        add_completion(&text, syntax);
    else
        refuse(word, '?');
    exit(command_flush(output_finish(&text, stdout)));
}

static void take_flag(const struct syntax *syntax, const char *word, int code)
{
    const struct flag *flag = syntax->flags;

    while (flag->name && code != code_of(syntax, flag))
        flag++;
    if (!flag->name)
        refuse(word, code);
    flag->take(flag, optarg);
}

char **flags_read(const struct syntax *syntax, int argc, char **argv)
{
    struct getopt_tables tables = {0};

    command_name = syntax->name;
    fill_tables(&tables, syntax);
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.options, NULL)) != -1;) {
        if (code == 'h')
            print_help(syntax, argv[optind - 1], optarg);
        else if (code >= FIRST_SETTING)
            take_setting(syntax, (size_t)(code - FIRST_SETTING), optarg ? optarg : "yes");
        else
            take_flag(syntax, argv[optind - 1], code);
    }
    return argv + optind;
}
