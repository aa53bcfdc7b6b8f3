#include "cli/collect/options.h"

#include "base/clock.h"
#include "cli/command.h"
#include "config/quantity.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: iotree collect [FLAG...]\n"
    "Receives the snapshots of running jobs, from iotree and from UCX, until it is stopped.\n"
    "A job sends them with: iotree run --dest udp:HOST --trigger timer:1s -- PROGRAM\n\n"
    "  --listen ADDRESS:PORT\n"
    "      where datagrams come in; may be repeated (127.0.0.1:37873). [::] is every address\n"
    "  --http ADDRESS:PORT\n"
    "      serve /metrics for Prometheus, and /tree for `iotree top` (off; port 37874)\n"
    "  --allow ADDRESS/BITS\n"
    "      take datagrams from these sources only; may be repeated\n"
    "  --record FILE\n"
    "      append each snapshot to a file that `iotree show` reads; SIGHUP opens it anew\n"
    "  --silence TIME\n"
    "      a sender is silent after this long, once it has also missed three snapshots (10s)\n"
    "  --keep TIME\n"
    "      how long a finished or silent sender stays listed (5m)\n"
    "  --keep-jobs TIME\n"
    "      how long a job without running senders keeps its totals (1h)\n"
    "  --max-senders COUNT\n"
    "      past it, senders that have ended make room, or new ones are refused (65536)\n\n"
    "An address that is left out is loopback, and port 0 is any free one.\n";

static const char bad_endpoint[] = "expected ADDRESS:PORT, as in 10.0.0.1:9000 or [::1]:9000";

static const char *add_listener(struct options *options, const char *text)
{
    if (options->listener_count == MOST_LISTENERS)
        return "at most 16 can be given";

    union address *address = &options->listeners[options->listener_count++];

    return endpoint_parse(address, text, DEFAULT_UDP_PORT) ? NULL : bad_endpoint;
}

static const char *add_subnet(struct intake *intake, const char *text)
{
    if (intake->allowed_count == MOST_SUBNETS)
        return "at most 256 can be given";
    if (!subnet_parse(&intake->allowed[intake->allowed_count++], text))
        return "expected ADDRESS or ADDRESS/BITS, as in 10.1.0.0/16";
    return NULL;
}

/* Gives NULL, or what would be right. */
static const char *take(int option, const char *text, struct options *options,
                        struct intake *intake)
{
    switch (option) {
    case 'l':
        return add_listener(options, text);
    case 'w':
        return endpoint_parse(&options->http, text, LIVE_HTTP_PORT) ? NULL : bad_endpoint;
    case 'a':
        return add_subnet(intake, text);
    case 's':
        return quantity_interval(span_of(text), &options->rules.silence_ns);
    case 'k':
        return quantity_interval(span_of(text), &options->rules.keep_ns);
    case 'j':
        return quantity_interval(span_of(text), &options->rules.keep_jobs_ns);
    case 'm':
        return quantity_count(span_of(text), &options->rules.most_senders);
    default:
        intake->record_path = text;
        return NULL;
    }
}

int options_read(int argc, char **argv, struct options *options, struct intake *intake)
{
    static const struct option flags[] = {
        {"listen", required_argument, NULL, 'l'},
        {"http", required_argument, NULL, 'w'},
        {"allow", required_argument, NULL, 'a'},
        {"record", required_argument, NULL, 'r'},
        {"silence", required_argument, NULL, 's'},
        {"keep", required_argument, NULL, 'k'},
        {"keep-jobs", required_argument, NULL, 'j'},
        {"max-senders", required_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };

    *options = (struct options){.rules = {.silence_ns = 10 * NS_PER_SECOND,
                                          .keep_ns = 300 * NS_PER_SECOND,
                                          .keep_jobs_ns = 3600 * NS_PER_SECOND,
                                          .most_senders = 65536}};

    for (int option, index = 0; (option = getopt_long(argc, argv, ":h", flags, &index)) != -1;) {
        if (option == '?' || option == ':')
            return command_bad_option(argv, option);
        if (option == 'h') {
            options->only_helps = true;
            return fputs(help, stdout) < 0 || fflush(stdout) != 0
                       ? command_error("can't write the output")
                       : EXIT_SUCCESS;
        }

        const char *problem = take(option, optarg, options, intake);

        if (problem)
            return command_usage_error(argv[0], "--%s %s: %s", flags[index].name, optarg, problem);
    }

    if (optind < argc)
        return command_usage_error(argv[0], "unexpected argument '%s'", argv[optind]);
    if (options->listener_count == 0)
        add_listener(options, "127.0.0.1");
    return EXIT_SUCCESS;
}
