#include "cli/run/dump_server.h"

#include "base/birth.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/listing.h"
#include "base/names.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "transport/dump_order.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <unistd.h>

/* Between two looks for new orders and for signals that have come. */
#define SHORTEST_PAUSE_NS NS_PER_MS
#define PAUSE_FOR_SIGNALS_NS (10 * NS_PER_MS)
#define LONGEST_PAUSE_NS (50 * NS_PER_MS)

/* A spool is given up this long after its program's end, at the latest. */
#define LIFE_CHECK_NS NS_PER_SECOND

enum { LONGEST_STOP_MS = 2000 };

/* One program of the job. */
struct client {
    struct client *next;
    struct dump_order order;
    struct spool_view view;
    int spool;
    uint64_t dump_ns; /* when the next of each is due */
    uint64_t check_ns;
};

struct service {
    struct dump_server *server;
    struct folder_watch watch;
    struct client *clients;
    uint64_t pause_ns;
};

static void free_client(struct client *client)
{
    spool_view_close(&client->view);
    listing_close(client->spool);
    dump_order_free(&client->order);
    free(client);
}

static void keep_up_with(struct service *service, const struct triggers *triggers)
{
    if (triggers->signals)
        service->pause_ns = MIN(service->pause_ns, PAUSE_FOR_SIGNALS_NS);
    for (size_t i = 0; i < triggers->timer_count; i++)
        service->pause_ns = MIN(service->pause_ns, triggers->timers_ns[i] / 2);
    service->pause_ns = MAX(service->pause_ns, SHORTEST_PAUSE_NS);
}

/* The order has the name of its spool before its own suffix. Gives 0 or an error number. */
static int open_client(struct client *client, int folder, const char *name)
{
    char *spool = strndup(name, strlen(name) - strlen(DUMP_ORDER_SUFFIX));

    client->spool = spool ? spool_view_join(&client->view, folder, spool) : -ENOMEM;
    free(spool);
    return client->spool < 0 ? -client->spool : dump_order_load(&client->order, folder, name);
}

/* A spool is missing if its program has ended and it was packed. */
static void take_order(struct service *service, int folder, const char *name)
{
    struct client *client = calloc(1, sizeof *client);
    int error = client ? open_client(client, folder, name) : ENOMEM;

    SYSCALL(unlinkat, folder, name, 0);
    if (error && error != ENOENT)
        WARN("can't follow a program of the job (", error_text(error),
             "): it gets no dumps on a timer or signal");
    if (error) {
        if (client)
            free_client(client);
        return;
    }

    const struct spool_header *header = (const void *)client->view.base;

    client->dump_ns = dumper_first_deadline(&client->order.dumper, client->order.deadlines,
                                            MIN(header->origin.steady_ns, clock_steady_ns()));
    client->next = service->clients;
    service->clients = client;
    keep_up_with(service, &client->order.dumper.triggers);
}

static void take_orders(struct service *service)
{
    int folder = listing_open(AT_FDCWD, service->server->folder);
    struct buffer names = {0};

    if (folder >= 0 && folder_has_changed(&service->watch, folder))
        listing_read(folder, &names);
    EACH_STRING (name, &names)
        if (ends_with(name, DUMP_ORDER_SUFFIX))
            take_order(service, folder, name);

    buffer_free(&names);
    listing_close(folder);
}

/* In another namespace, its id means another process to us. */
static bool knows_process(const struct client *client)
{
    const struct spool_header *header = (const void *)client->view.base;
    char path[PROC_PATH_ROOM];

    file_proc_path(path, (uint64_t)client->order.pid, "stat");
    return header->birth && birth_read(path) == header->birth;
}

/* The program's streams are ours only for one dump, or the reader of a pipe would never see its
 * end. */
static void dump(struct client *client)
{
    struct dumper *dumper = &client->order.dumper;
    struct dump_sink *end = dumper->sinks + dumper->sink_count;

    for (struct dump_sink *sink = dumper->sinks; sink < end; sink++)
        if (sink_stream(sink) >= 0)
            sink->fd =
                knows_process(client) ? file_borrow(client->order.pid, sink_stream(sink)) : -1;

    dumper_serve(dumper, &client->view);

    for (struct dump_sink *sink = dumper->sinks; sink < end; sink++)
        if (sink_stream(sink) >= 0)
            listing_close(sink->fd);
}

/* False once its program has ended. One that was asked to dump before that still does. */
static bool serve(struct client *client)
{
    uint64_t now = clock_steady_ns();
    bool is_asked = spool_dump_is_asked((const void *)client->view.base);

    if (!is_asked && now < client->dump_ns && now < client->check_ns)
        return true;

    client->view.alive = spool_is_in_use(client->spool);
    client->check_ns = now + LIFE_CHECK_NS;
    if (is_asked || (client->view.alive && now >= client->dump_ns)) {
        dump(client);
        client->dump_ns =
            dumper_next_deadline(&client->order.dumper, client->order.deadlines, clock_steady_ns());
    }
    return client->view.alive;
}

/* Gives the steady time of the next round. */
static uint64_t serve_all(struct service *service)
{
    uint64_t next = clock_steady_ns() + service->pause_ns;

    take_orders(service);
    for (struct client **link = &service->clients; *link;) {
        struct client *client = *link;

        if (serve(client)) {
            next = MIN(next, client->dump_ns);
            link = &client->next;
        } else {
            *link = client->next;
            free_client(client);
        }
    }
    return next;
}

static void *run_service(void *argument)
{
    struct dump_server *server = argument;
    struct service service = {.server = server, .pause_ns = LONGEST_PAUSE_NS};

    keep_up_with(&service, server->triggers);
    while (!FOLLOW(server->is_told_to_stop)) {
        struct timespec until = clock_timespec(serve_all(&service));

        SYSCALL(futex, &server->is_told_to_stop, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL,
                FUTEX_BITSET_MATCH_ANY);
    }
    serve_all(&service);

    while (service.clients) {
        struct client *client = service.clients;

        service.clients = client->next;
        free_client(client);
    }
    return NULL;
}

void dump_server_start(struct dump_server *server)
{
    if (server->was_started)
        return;

    int error = pthread_create(&server->thread, NULL, run_service, server);

    server->was_started = true;
    server->is_running = !error;
    if (error)
        WARN("can't start a thread (", error_text(error), "): no dumps on a timer or signal");
}

/* It may be waiting for a pipe that nobody reads. */
void dump_server_stop(struct dump_server *server)
{
    server->was_started = true;
    PUBLISH(server->is_told_to_stop, true);
    SYSCALL(futex, &server->is_told_to_stop, FUTEX_WAKE_PRIVATE, 1);

    for (int waited_ms = 0; server->is_running && waited_ms < LONGEST_STOP_MS; waited_ms++) {
        server->is_running = pthread_tryjoin_np(server->thread, NULL) == EBUSY;
        if (server->is_running)
            clock_sleep(NS_PER_MS);
    }
}
