/* Fills a rule's evidence in. */
#include "base/clock.h"
#include "base/human.h"
#include "joblog/analysis/ledger.h"

#include <stdio.h>

enum { SENTENCE_ROOM = 256 };

static void add_passes(struct buffer *out, const struct file_use *file, enum flow_direction way)
{
    const struct layer_use *use = file->layers[USE_POSIX];
    const struct layer_use *stream = file->layers[USE_STDIO];
    char text[SENTENCE_ROOM];

    if (!use || (stream && stream->flows[way].bytes > use->flows[way].bytes))
        use = stream;

    snprintf(text, sizeof text, "The costliest, of %s, was %s %.0f times over.",
             human_bytes(use_extent(use)).text, way == FLOW_READ ? "read" : "written",
             (double)use->flows[way].bytes / (double)use_extent(use));
    buffer_add_text(out, text);
}

static void add_stripes(struct buffer *out, const struct file_use *file)
{
    const struct layer_use *top = file_use_top(file);
    const struct layer_use *mpiio = file->layers[USE_MPIIO];
    const struct layer_use *posix = file->layers[USE_POSIX];
    char text[SENTENCE_ROOM];

    snprintf(text, sizeof text, "%s ranks moved %s through %s storage target%s.",
             human_count(top->users).text, human_bytes(use_bytes(top)).text,
             human_count(file->stripes).text, human_plural(file->stripes, "s"));
    buffer_add_text(out, text);

    if (!mpiio || !posix || posix->slowest_bytes <= use_bytes(mpiio) / 2 ||
        mpiio->slowest_bytes > 2 * (use_bytes(mpiio) / mpiio->users))
        return;

    snprintf(text, sizeof text,
             " They are balanced in MPI-IO, but in POSIX one rank moved %.0f%% of the bytes.",
             100 * (double)posix->slowest_bytes / (double)use_bytes(posix));
    buffer_add_text(out, text);
}

static void add_balance(struct buffer *out, const struct usage *usage, const struct file_use *file)
{
    const struct layer_use *top = file_use_top(file);
    const struct layer_use *stream = file->layers[USE_STDIO];
    struct team_balance team = balance_of(usage, use_wall(stream) > use_wall(top) ? stream : top);
    char text[SENTENCE_ROOM];

    snprintf(text, sizeof text, "The slowest of %s took %s for %s; the mean is %s for %s.",
             human_count(team.workers).text, human_seconds(team.busiest_seconds).text,
             human_bytes(team.busiest_bytes).text, human_seconds(team.mean_seconds).text,
             human_bytes((uint64_t)team.mean_bytes).text);
    buffer_add_text(out, text);
}

static struct human figure(const struct charge *total, char letter)
{
    uint64_t calls = total->calls ? total->calls : 1;

    switch (letter) {
    case 'c':
        return human_count(total->calls);
    case 'p':
        return human_count(total->places);
    case 's':
        return total->places == 1 ? (struct human){""} : (struct human){"s"};
    case 'y':
        return total->places == 1 ? (struct human){"y"} : (struct human){"ies"};
    case 'n':
        return human_count(total->amount);
    case 'b':
        return human_bytes(total->amount);
    case 'e':
        return human_bytes(total->amount / calls);
    default:
        return human_seconds(total->seconds / (double)calls);
    }
}

void rule_add_evidence(struct buffer *out, const struct ledger *ledger, enum rule_id rule)
{
    const struct account *account = &ledger->accounts[rule];

    for (const char *at = rules[rule].evidence; *at; at++) {
        if (*at != '%')
            buffer_add_char(out, *at);
        else if (*++at == 'P')
            add_passes(out, account->costliest, rule == RULE_REREADING ? FLOW_READ : FLOW_WRITE);
        else if (*at == 'S')
            add_stripes(out, account->costliest);
        else if (*at == 'B')
            add_balance(out, ledger->usage, account->costliest);
        else
            buffer_add_text(out, figure(&account->total, *at).text);
    }
}
