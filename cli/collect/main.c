/* `iotree collect`: an event loop around an intake, and a server beside it. */
#include "base/warn.h"
#include "cli/collect/http.h"
#include "cli/collect/options.h"
#include "cli/command.h"

#include <errno.h>
#include <ev.h>
#include <stdlib.h>

#define SWEEP_SECONDS 0.25

/* Datagrams gather for this long, so that one wake-up serves many. */
#define GATHER_SECONDS 0.002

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

    int fd = endpoint_open(address, type);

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
        WARN("serving http://", name, "/metrics");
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

        if (fd < 0)
            return EXIT_FAILURE;
        if (!(server = http_start(fd, intake->registry)))
            return command_error("can't start the HTTP server");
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

int main(int argc, char **argv)
{
    static struct registry registry;
    static struct intake intake = {.registry = &registry, .record_fd = -1};
    struct options options;
    int status = options_read(argc, argv, &options, &intake);

    if (status != EXIT_SUCCESS || options.only_helps)
        return status;

    struct ev_loop *loop = ev_default_loop(0);

    signal(SIGPIPE, SIG_IGN);
    intake.reassembly = reassembly_new(MOST_REASSEMBLY_BYTES);
    if (registry_start(&registry, options.rules) && intake.reassembly && loop)
        status = collect(&options, &intake, loop);
    else
        status = command_error("can't start: %s", strerror(errno));

    buffer_free(&intake.unrecorded);
    report_free(&intake.report);
    reassembly_free(intake.reassembly);
    registry_free(&registry);
    return status;
}
