#include "base/clock.h"
#include "cli/flags.h"
#include "cli/live/token.h"
#include "cli/top/top.h"
#include "config/settings.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#define SHORTEST_INTERVAL_NS (NS_PER_SECOND / 100)

static void take_interval(const struct flag *flag, const char *text)
{
    flag_interval(flag, text);
    if (*(uint64_t *)flag->field < SHORTEST_INTERVAL_NS)
        flag_judge(flag, text, "the shortest is 10ms");
}

static void take_sort(const struct flag *flag, const char *text)
{
    struct order *order = flag->field;

    order->column = order_of_word(text);
    if (order->column == COLUMNS)
        command_refuse("can't sort by '%s'", text);
}

static void take_view(const struct flag *flag, const char *text)
{
    enum view *view = flag->field;

    for (*view = 0; *view < VIEWS; ++*view)
        if (strcmp(view_words[*view], text) == 0)
            return;
    command_refuse("can't list by '%s'", text);
}

static struct feed *open_spools(const char *spool_dir)
{
    static struct settings settings;

    settings_read(&settings);
    return feed_of_spools(spool_dir ? spool_dir : settings.spool_dir);
}

static struct feed *open_collector(struct collector_request *request, const char *token_file)
{
    static struct token token;
    const char *problem = NULL;

    if (token_file && !token_read(&token, token_file))
        exit(EXIT_FAILURE);
    if (request->ca_file && access(request->ca_file, R_OK) != 0)
        exit(command_error("%s: %s", request->ca_file, strerror(errno)));
    request->token = token_file ? token.text : NULL;

    struct feed *feed = feed_of_collector(request, &problem);

    if (!feed)
        command_refuse("'%s' is no HOST:PORT or URL of a collector: %s", request->address, problem);
    return feed;
}

int main(int argc, char **argv)
{
    struct top_wishes wishes = {NS_PER_SECOND, {.column = COLUMN_HISTORY}, VIEWS};
    struct collector_request collector = {0};
    const char *token_file = NULL;
    bool is_once = false;
    const char *spool_dir = NULL;
    const struct flag flags[] = {
        {"once", 0, NULL, flag_switch, &is_once,
         "print plain text and exit, as when the output is no terminal"},
        {"interval", 0, "TIME", take_interval, &wishes.interval_ns,
         "between samples, of which --once takes two (default: 1s)"},
        {"by", 0, "job|user|mount|app|array", take_view, &wishes.view,
         "the list to start with, or with --once the only one"},
        {"sort", 0, "WORD", take_sort, &wishes.order,
         "bytes (a second; the default), read, write, calls, metadata, stall, total-read, "
         "total-written, id, state or name"},
        {"spool-dir", 0, "DIR", flag_text, &spool_dir,
         "where the jobs keep their spools (default: as for `iotree run`)"},
        {"token-file", 0, "FILE", flag_text, &token_file,
         "holds the token that the collector asks for"},
        {"ca-file", 0, "FILE", flag_text, &collector.ca_file,
         "use TLS, and trust the certificates in this PEM file instead of the system's"},
        {0},
    };
    const struct syntax syntax = {
        .name = "top",
        .usage = "[FLAG...] [ADDRESS]",
        .about = "Shows running jobs, their ranks or processes and their files, with rates and "
                 "totals, and adds them up by user, mount, application and array. Without ADDRESS "
                 "these are your jobs on this machine, or for root everybody's, read from their "
                 "spools. ADDRESS is the HOST:PORT or URL that `iotree collect --http` serves. On "
                 "the screen, ? lists the keys.",
        .flags = flags,
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (operands[0] && operands[1])
        command_refuse("top takes one address, not also '%s'", operands[1]);
    if (*operands && spool_dir)
        command_refuse("--spool-dir doesn't go with a collector's address");
    if (!*operands && (token_file || collector.ca_file))
        command_refuse("--%s needs a collector's address", token_file ? "token-file" : "ca-file");

    setlocale(LC_CTYPE, "");
    collector.address = *operands;

    struct feed *feed = *operands ? open_collector(&collector, token_file) : open_spools(spool_dir);

    if (is_once || !isatty(STDOUT_FILENO))
        return command_flush(top_print_once(feed, &wishes));
    return command_flush(top_watch(feed, &wishes));
}
