#include "joblog/names/plain_name.h"

#include "base/affix.h"

#include <ctype.h>

/* gfortran's symbol for a module's procedure is __MODULE_MOD_NAME. */
#define MODULE_MARK "_MOD_"

struct output {
    char *text;
    size_t room;
    size_t length;
};

static void add(struct output *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length && out->length + 1 < out->room; i++)
        out->text[out->length++] = text[i];
}

/* Past the bracket that closes the one at `at`, or at the end. */
static const char *past_brackets(const char *at)
{
    for (unsigned depth = 0; *at; at++) {
        if (strchr("(<[{", *at))
            depth++;
        else if (strchr(")>]}", *at) && at[-1] != '-' && --depth == 0)
            return at + 1;
    }
    return at;
}

/* Of the word "operator" with its sign, whose brackets open nothing. 0 for any other word. */
static size_t length_of_operator(const char *at)
{
    size_t word = strlen("operator");

    if (!starts_with(at, "operator") || isalnum((unsigned char)at[word]) || at[word] == '_')
        return 0;
    if (starts_with(at + word, "()") || starts_with(at + word, "[]"))
        return word + 2;
    return word +
           (at[word] == ' ' ? strcspn(at + word, "(<") : strspn(at + word, "<>=!+-*/%&|^~,"));
}

/* Copies or skips one part, and gives the next; NULL if nothing more belongs to the name. */
static const char *take_part(struct output *out, const char *at)
{
    static const char anonymous[] = "(anonymous namespace)::";
    bool starts_word = out->length == 0 || out->text[out->length - 1] == ':';
    size_t length = starts_word ? length_of_operator(at) : 0;

    if (starts_with(at, anonymous))
        return at + strlen(anonymous);
    if (starts_with(at, "{lambda"))
        add(out, "lambda", strlen("lambda"));

    /* A function's parameters are followed by "::" if what is named lies inside that function. */
    if (*at == '(')
        return strstr(past_brackets(at), "::");
    if (strchr("<[{", *at))
        return past_brackets(at);
    if (*at == '.' || *at == '@')
        return NULL;

    /* What came before a space was the type of the result. */
    if (*at == ' ' && at[1] != '<')
        out->length = 0;
    else if (*at != ' ')
        add(out, at, length ? length : 1);
    return at + (length ? length : 1);
}

void plain_name(char *plain, size_t room, const char *name)
{
    struct output out = {plain, room, 0};
    const char *mark = starts_with(name, "__") ? strstr(name + 2, MODULE_MARK) : NULL;

    if (mark) {
        add(&out, name + 2, (size_t)(mark - name - 2));
        add(&out, "::", 2);
        name = mark + strlen(MODULE_MARK);
    }

    while (name && *name)
        name = take_part(&out, name);
    plain[out.length] = '\0';
}

bool plain_name_is_qualified(const char *symbol)
{
    return starts_with(symbol, "_Z") || (starts_with(symbol, "__") && strstr(symbol, MODULE_MARK));
}
