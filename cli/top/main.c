#include "base/clock.h"
#include "cli/command.h"
#include "cli/top/modes.h"
#include "config/quantity.h"
#include "config/settings.h"

#include <getopt.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SHORTEST_INTERVAL 0.01

static const char help[] =
    "Usage: iotree top [--once] [--interval TIME] [--sort WORD] [--spool-dir DIR | ADDRESS]\n"
    "Shows running jobs, their ranks or processes and their files, with rates and totals.\n"
    "Without ADDRESS these are your jobs on this machine, read from their spools. ADDRESS is the\n"
    "HOST:PORT or URL that `iotree collect --http` serves. On the screen, ? lists the keys.\n\n"
    "  --once           print plain text and exit, as when the output is no terminal\n"
    "  --interval TIME  between samples, of which --once takes two (default: 1s)\n"
    "  --sort WORD      bytes (a second; the default), read, write, calls, total-read,\n"
    "                   total-written, id, state or name\n"
    "  --spool-dir DIR  where the jobs keep their spools (default: as for `iotree run`)\n";

struct request {
    struct top_options options;
    bool is_once;
    bool wants_help;
    const char *spool_dir;
    const char *address;
};

static int take_interval(struct top_options *options, const char *text)
{
    uint64_t ns;
    const char *wanted = quantity_interval(span_of(text), &ns);

    if (wanted)
        return command_usage_error("top", "--interval %s: %s", text, wanted);

    options->interval = (double)ns / NS_PER_SECOND;
    if (options->interval < SHORTEST_INTERVAL)
        return command_usage_error("top", "--interval %s: the shortest is 10ms", text);
    return EXIT_SUCCESS;
}

static int take_option(struct request *request, char **argv, int option)
{
    switch (option) {
    case 'o':
        request->is_once = true;
        return EXIT_SUCCESS;
    case 'h':
        request->wants_help = true;
        return EXIT_SUCCESS;
    case 'd':
        request->spool_dir = optarg;
        return EXIT_SUCCESS;
    case 'i':
        return take_interval(&request->options, optarg);
    case 's':
        request->options.order.column = order_of_word(optarg);
        if (request->options.order.column == COLUMNS)
            return command_usage_error("top", "can't sort by '%s'", optarg);
        return EXIT_SUCCESS;
    default:
        return command_bad_option(argv, option);
    }
}

static int parse_arguments(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"once", no_argument, NULL, 'o'},       {"interval", required_argument, NULL, 'i'},
        {"sort", required_argument, NULL, 's'}, {"spool-dir", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},       {0},
    };

    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        int status = take_option(request, argv, option);

        if (status != EXIT_SUCCESS)
            return status;
    }

    request->address = argv[optind];
    if (argc - optind > 1)
        return command_usage_error("top", "top takes one address, not also '%s'", argv[optind + 1]);
    if (request->address && request->spool_dir)
        return command_usage_error("top", "--spool-dir doesn't go with a collector's address");
    return EXIT_SUCCESS;
}

static int show(const struct request *request)
{
    static struct settings settings;
    struct model model = {0};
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

    feed->model = &model;

    int status = request->is_once || !isatty(STDOUT_FILENO)
                     ? top_print_once(feed, &request->options)
                     : top_watch(feed, &request->options);

    buffer_free(&feed->failure);
    feed->close(feed);
    model_free(&model);
    return status;
}

int main(int argc, char **argv)
{
    static char name[] = "top";
    struct request request = {.options = {.interval = 1, .order.column = COLUMN_HISTORY}};

    setlocale(LC_CTYPE, "");
    argv[0] = name;

    int status = parse_arguments(&request, argc, argv);

    if (status == EXIT_SUCCESS && request.wants_help)
        fputs(help, stdout);
    else if (status == EXIT_SUCCESS)
        status = show(&request);

    return command_flush(status);
}
