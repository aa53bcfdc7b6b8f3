/* `iotree collect`: an event loop around an intake, and a server beside it. */
#include "base/clock.h"
#include "base/warn.h"
#include "cli/collect/http.h"
#include "cli/collect/intake.h"
#include "cli/flags.h"
#include "config/quantity.h"
#include "transport/listener.h"

#include <errno.h>
#include <ev.h>
#include <stdlib.h>

#define SWEEP_SECONDS 0.25

/* Datagrams gather for this long, so that one wake-up serves many. */
#define GATHER_SECONDS 0.002

struct options {
    union address listeners[MOST_LISTENERS];
    size_t listener_count;
    union address http; /* all zeros for none */
    struct http_secrets secrets;
    struct registry_rules rules;
};

static void on_datagrams(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)events;
    intake_receive(ev_userdata(loop), watcher->fd);
}

static void on_timer(struct ev_loop *loop, ev_timer *watcher, int events)
{
    (void)watcher;
    (void)events;
    intake_sweep(ev_userdata(loop));
}

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int events)
{
    struct intake *intake = ev_userdata(loop);

    (void)events;
    if (watcher->signum == SIGHUP && intake->record_path)
        intake_open_record(intake);
    else
        ev_break(loop, EVBREAK_ALL);
}

static void watch(struct ev_loop *loop, struct intake *intake)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    static ev_signal signals[COUNT_OF(numbers)];
    static ev_io sockets[MOST_LISTENERS];
    static ev_timer timer;

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction inherited;

        /* As under nohup. */
        sigaction(numbers[i], NULL, &inherited);
        if (numbers[i] == SIGHUP && inherited.sa_handler == SIG_IGN && !intake->record_path)
            continue;

        ev_signal_init(&signals[i], on_signal, numbers[i]);
        ev_signal_start(loop, &signals[i]);
    }
    for (size_t i = 0; i < intake->socket_count; i++) {
        ev_io_init(&sockets[i], on_datagrams, intake->sockets[i], EV_READ);
        ev_io_start(loop, &sockets[i]);
    }

    ev_timer_init(&timer, on_timer, SWEEP_SECONDS, SWEEP_SECONDS);
    ev_timer_start(loop, &timer);
    ev_set_userdata(loop, intake);
    ev_set_io_collect_interval(loop, GATHER_SECONDS);
}

static int open_endpoint(union address *address, int type)
{
    char name[ENDPOINT_ROOM];

    endpoint_spell(address, name);

    int fd = listener_open(address, type);

    if (fd < 0)
        command_error("can't %s on %s: %s", type == SOCK_STREAM ? "serve HTTP" : "listen", name,
                      strerror(errno));
    return fd;
}

static void announce(const struct options *options)
{
    char name[ENDPOINT_ROOM];

    for (size_t i = 0; i < options->listener_count; i++) {
        endpoint_spell(&options->listeners[i], name);
        WARN("collecting at udp:", name);
    }
    if (options->http.any.sa_family) {
        endpoint_spell(&options->http, name);
        WARN("serving ", options->secrets.certificate ? "https://" : "http://", name, "/metrics");
    }
}

static int collect(struct options *options, struct intake *intake, struct ev_loop *loop)
{
    struct MHD_Daemon *server = NULL;

    for (size_t i = 0; i < options->listener_count; i++)
        if ((intake->sockets[intake->socket_count++] =
                 open_endpoint(&options->listeners[i], SOCK_DGRAM)) < 0)
            return EXIT_FAILURE;
    if (!intake_open_record(intake))
        return EXIT_FAILURE;

    if (options->http.any.sa_family) {
        int fd = open_endpoint(&options->http, SOCK_STREAM);

        if (fd < 0 || !(server = http_start(fd, intake->registry, &options->secrets)))
            return EXIT_FAILURE;
    }

    watch(loop, intake);
    announce(options);
    ev_run(loop, 0);

    /* What was sent just before the signal still goes in the record. */
    for (size_t i = 0; i < intake->socket_count; i++)
        intake_receive(intake, intake->sockets[i]);
    http_stop(server);
    return intake->has_lost_records ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const char *parse_endpoint(union address *address, const char *text, uint16_t port)
{
    return endpoint_parse(address, text, port)
               ? NULL
               : "expected ADDRESS:PORT, as in 10.0.0.1:9000 or [::1]:9000";
}

static void take_listener(const struct flag *flag, const char *text)
{
    struct options *options = flag->field;

    if (options->listener_count == MOST_LISTENERS)
        flag_judge(flag, text, "at most 16 can be given");
    flag_judge(
        flag, text,
        parse_endpoint(&options->listeners[options->listener_count++], text, DEFAULT_UDP_PORT));
}

static void take_http(const struct flag *flag, const char *text)
{
    flag_judge(flag, text, parse_endpoint(flag->field, text, LIVE_HTTP_PORT));
}

static void take_subnet(const struct flag *flag, const char *text)
{
    struct intake *intake = flag->field;

    if (intake->allowed_count == MOST_SUBNETS)
        flag_judge(flag, text, "at most 256 can be given");
    if (!subnet_parse(&intake->allowed[intake->allowed_count++], text))
        flag_judge(flag, text, "expected ADDRESS or ADDRESS/BITS, as in 10.1.0.0/16");
}

static void take_count(const struct flag *flag, const char *text)
{
    flag_judge(flag, text, quantity_count(span_of(text), flag->field));
}

static void read_options(struct options *options, struct intake *intake, int argc, char **argv)
{
    const struct flag flags[] = {
        {"listen", 0, "ADDRESS:PORT", take_listener, options,
         "where datagrams come in; may be repeated (127.0.0.1:37873). [::] is every address"},
        {"http", 0, "ADDRESS:PORT", take_http, &options->http,
         "serve a live page, /metrics for Prometheus, and /tree for `iotree top` (off; port "
         "37874)"},
        {"token-file", 0, "FILE", flag_text, &options->secrets.token,
         "holds a token that HTTP clients must send, as a bearer token or as a password"},
        {"tls-cert", 0, "FILE", flag_text, &options->secrets.certificate,
         "serve HTTPS with this PEM certificate, which its chain may follow"},
        {"tls-key", 0, "FILE", flag_text, &options->secrets.key, "the certificate's key"},
        {"allow", 0, "ADDRESS/BITS", take_subnet, intake,
         "take datagrams from these sources only; may be repeated"},
        {"record", 0, "FILE", flag_text, &intake->record_path,
         "append each snapshot to a file that `iotree show` reads; SIGHUP opens it anew"},
        {"silence", 0, "TIME", flag_interval, &options->rules.silence_ns,
         "a sender is silent after this long, once it has also missed three snapshots (10s)"},
        {"keep", 0, "TIME", flag_interval, &options->rules.keep_ns,
         "how long a finished or silent sender stays listed (5m)"},
        {"keep-jobs", 0, "TIME", flag_interval, &options->rules.keep_jobs_ns,
         "how long a job without running senders keeps its totals (1h)"},
        {"max-senders", 0, "COUNT", take_count, &options->rules.most_senders,
         "past it, senders that have ended make room, or new ones are refused (65536)"},
        {"max-label-sets", 0, "COUNT", take_count, &options->rules.most_tallies,
         "of each metric by user, host or mount; the rest is summed under <other> (16384)"},
        {0},
    };
    const struct syntax syntax = {
        .name = "collect",
        .usage = "[FLAG...]",
        .about = "Receives the snapshots of running jobs, from iotree and from UCX, until it is "
                 "stopped.\nA job sends them with: iotree run --dest udp:HOST --trigger timer:1s "
                 "-- PROGRAM",
        .flags = flags,
        .notes = "An address that is left out is loopback, and port 0 is any free one.",
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (*operands)
        command_refuse("unexpected argument '%s'", *operands);
    if (!options->secrets.certificate != !options->secrets.key)
        command_refuse("--tls-cert and --tls-key go together");
    if ((options->secrets.token || options->secrets.key) && !options->http.any.sa_family)
        command_refuse("--%s needs --http", options->secrets.token ? "token-file" : "tls-cert");
    if (options->listener_count == 0)
        take_listener(&flags[0], "127.0.0.1");
}

int main(int argc, char **argv)
{
    static struct registry registry;
    static struct intake intake = {.registry = &registry, .record_fd = -1};
    struct options options = {.rules = {.silence_ns = 10 * NS_PER_SECOND,
                                        .keep_ns = 300 * NS_PER_SECOND,
                                        .keep_jobs_ns = 3600 * NS_PER_SECOND,
                                        .most_senders = 65536,
                                        .most_tallies = 16384}};
    int status;

    read_options(&options, &intake, argc, argv);

    struct ev_loop *loop = ev_default_loop(0);

    signal(SIGPIPE, SIG_IGN);
    intake.reassembly = reassembly_new(MOST_REASSEMBLY_BYTES);
    series_start();
    if (registry_start(&registry, options.rules) && intake.reassembly && loop)
        status = collect(&options, &intake, loop);
    else
        status = command_error("can't start: %s", strerror(errno));

    buffer_free(&intake.unrecorded);
    message_free(&intake.message);
    reassembly_free(intake.reassembly);
    registry_free(&registry);
    return status;
}
