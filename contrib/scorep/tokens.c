#include "contrib/scorep/tokens.h"

#include "config/span.h"

#include <stdlib.h>

bool tokens_read(struct text_list *tokens)
{
    const char *text = getenv(TOKENS_VARIABLE);
    const char *separators = getenv("SCOREP_METRIC_PLUGINS_SEP");

    if (!text)
        return true;

    /* One block holds the pointers and then the copy that they point into. */
    size_t size = strlen(text) + 1;
    const char **items = malloc(size * sizeof *items + size);

    if (!items)
        return false;

    char *copy = memcpy(items + size, text, size);

    for (char *rest = copy, *piece; (piece = strsep(&rest, separators ? separators : ","));) {
        struct span token = span_bare(span_of(piece));

        copy[token.start - copy + token.length] = '\0';
        if (token.length)
            items[tokens->count++] = token.start;
    }
    tokens->items = items;
    return true;
}

void tokens_free(struct text_list *tokens)
{
    free(tokens->items);
    *tokens = (struct text_list){0};
}

bool token_is_negation(const char *token)
{
    return *token == '!' || *token == '^';
}

bool token_is_full_name(const char *token)
{
    const char *dot = strchr(token, '.');

    return dot && dot > token && dot[1] && !strchr(dot + 1, '.') && !strpbrk(token, "*?[\\");
}
