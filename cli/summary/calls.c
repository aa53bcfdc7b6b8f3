#include "cli/human.h"
#include "cli/output.h"
#include "cli/summary/forms.h"

enum { MOST_LINES = 10, WORD_WIDTH = 20, PATH_WIDTH = 40 };

/* What a log calls a kind or a failure is its text too. */
static void print_word(struct buffer *text, const char *word)
{
    size_t start = text->size;

    human_add_text(text, word, WORD_WIDTH);
    if (text->size - start < WORD_WIDTH)
        output_repeat(text, ' ', WORD_WIDTH - (text->size - start));
}

static void print_heading(struct buffer *text, const char *first, const char *last)
{
    output_format(text, "%-*s %8s %9s  %s\n", WORD_WIDTH, first, "calls", "time", last);
}

static void print_cost(struct buffer *text, const char *what, struct call_cost cost,
                       const char *path)
{
    print_word(text, what);
    output_format(text, " %8s %9s  ", human_count(cost.calls).text, human_ns(cost.ns).text);
    human_add_path(text, path, WORD_WIDTH + PATH_WIDTH - 1);
    buffer_add_char(text, '\n');
}

static const char *busiest_for(const struct call_profile *calls, enum call_kind kind)
{
    const struct directory_calls *busiest = NULL;

    for (size_t i = 0; i < calls->directory_count; i++) {
        const struct directory_calls *each = &calls->directories[i];

        if (!each->is_system && (!busiest || each->kinds[kind].ns > busiest->kinds[kind].ns))
            busiest = each;
    }
    return busiest ? busiest->path : "";
}

static void print_latency(struct buffer *text, const struct call_latency *latency)
{
    print_word(text, latency->kind);
    output_format(text, " %8s %9s %9s %9s  ", human_count(latency->calls).text,
                  human_ns(latency->median_ns).text, human_ns(latency->p99_ns).text,
                  human_ns(latency->max_ns).text);
    human_add_path(text, latency->mount, PATH_WIDTH - 1);
    buffer_add_char(text, '\n');
}

void print_calls(struct buffer *text, const struct call_profile *calls)
{
    if (calls->latency_count == 0)
        return;

    print_heading(text, "metadata", "most in");
    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++)
        if (calls->kinds[kind].calls > 0)
            print_cost(text, call_kind_words[kind], calls->kinds[kind], busiest_for(calls, kind));

    for (size_t i = 0; i < calls->failure_count && i < MOST_LINES; i++) {
        if (i == 0) {
            buffer_add_char(text, '\n');
            print_heading(text, "failure", "directory");
        }
        print_cost(text, calls->failures[i].what, calls->failures[i].cost,
                   calls->failures[i].directory);
    }

    output_format(text, "\n%-*s %8s %9s %9s %9s  mount\n", WORD_WIDTH, "latency", "calls", "median",
                  "99%", "maximum");
    for (size_t i = 0; i < calls->latency_count; i++)
        print_latency(text, &calls->latencies[i]);
}
