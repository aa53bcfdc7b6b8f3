#include "base/clock.h"
#include "cli/flags.h"
#include "cli/top/top.h"
#include "config/quantity.h"
#include "config/settings.h"

#include <getopt.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#define SHORTEST_INTERVAL_NS (NS_PER_SECOND / 100)

struct request {
    uint64_t interval_ns;
    struct order order;
    bool is_once;
    const char *spool_dir;
    const char *address;
};

static int take_interval(const struct flag *flag, const char *text)
{
    uint64_t *ns = flag->field;
    const char *wanted = quantity_interval(span_of(text), ns);

    if (wanted)
        return command_usage_error("top", "--interval %s: %s", text, wanted);
    if (*ns < SHORTEST_INTERVAL_NS)
        return command_usage_error("top", "--interval %s: the shortest is 10ms", text);
    return EXIT_SUCCESS;
}

static int take_sort(const struct flag *flag, const char *text)
{
    struct order *order = flag->field;

    order->column = order_of_word(text);
    if (order->column == COLUMNS)
        return command_usage_error("top", "can't sort by '%s'", text);
    return EXIT_SUCCESS;
}

static int parse_arguments(struct request *request, int argc, char **argv)
{
    const struct flag flags[] = {
        {"once", 0, NULL, flag_switch, &request->is_once,
         "print plain text and exit, as when the output is no terminal"},
        {"interval", 0, "TIME", take_interval, &request->interval_ns,
         "between samples, of which --once takes two (default: 1s)"},
        {"sort", 0, "WORD", take_sort, &request->order,
         "bytes (a second; the default), read, write, calls, total-read, total-written, id, state "
         "or name"},
        {"spool-dir", 0, "DIR", flag_text, &request->spool_dir,
         "where the jobs keep their spools (default: as for `iotree run`)"},
        {0},
    };
    const struct syntax syntax = {
        .name = "top",
        .usage = "[--once] [--interval TIME] [--sort WORD] [--spool-dir DIR | ADDRESS]",
        .about = "Shows running jobs, their ranks or processes and their files, with rates and "
                 "totals. Without ADDRESS these are your jobs on this machine, read from their "
                 "spools. ADDRESS is the HOST:PORT or URL that `iotree collect --http` serves. On "
                 "the screen, ? lists the keys.",
        .flags = flags,
    };
    int status = flags_read(&syntax, argc, argv);

    if (status != FLAGS_ACCEPTED)
        return status;

    request->address = argv[optind];
    if (argc - optind > 1)
        return command_usage_error("top", "top takes one address, not also '%s'", argv[optind + 1]);
    if (request->address && request->spool_dir)
        return command_usage_error("top", "--spool-dir doesn't go with a collector's address");
    return FLAGS_ACCEPTED;
}

static int show(const struct request *request)
{
    static struct settings settings;
    const char *problem = NULL;
    struct feed *feed;

    if (request->address) {
        feed = feed_of_collector(request->address, &problem);
    } else {
        settings_read(&settings);
        feed = feed_of_spools(request->spool_dir ? request->spool_dir : settings.spool_dir);
    }
    if (!feed)
        return command_usage_error("top", "'%s' is no HOST:PORT or URL of a collector: %s",
                                   request->address, problem);

    if (request->is_once || !isatty(STDOUT_FILENO))
        return top_print_once(feed, request->interval_ns, request->order);
    return top_watch(feed, request->interval_ns, request->order);
}

int main(int argc, char **argv)
{
    struct request request = {.interval_ns = NS_PER_SECOND, .order.column = COLUMN_HISTORY};

    setlocale(LC_CTYPE, "");

    int status = parse_arguments(&request, argc, argv);

    return command_flush(status == FLAGS_ACCEPTED ? show(&request) : status);
}
