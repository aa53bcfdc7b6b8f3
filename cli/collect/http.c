#include "cli/collect/http.h"

#include "base/syscall.h"
#include "cli/collect/census.h"
#include "config/quantity.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_CLIENTS = 256, IDLE_SECONDS = 30, NICENESS = 10 };

/* An answer is held whole until its client has read it. */
enum { MOST_UNSENT_BYTES = 256 << 20, SENT_AT_ONCE = 256 << 10 };

static const char plain_text[] = "text/plain; charset=utf-8";

/* A connection, and when it was last put to use, on a count of such moments. */
struct seat {
    struct MHD_Connection *client; /* NULL if it is free */
    uint64_t used;
    bool is_being_answered;
};

/* Only the server's thread uses these. */
static size_t unsent_bytes;
static struct seat seats[MOST_CLIENTS];
static uint64_t moments;

/* The seat of a client, or with NULL a free one. NULL if there is none. */
static struct seat *seat_of(const struct MHD_Connection *client)
{
    for (struct seat *seat = seats; seat < seats + MOST_CLIENTS; seat++)
        if (seat->client == client)
            return seat;
    return NULL;
}

static void note_use(struct MHD_Connection *client, bool is_being_answered)
{
    struct seat *seat = seat_of(client);

    if (seat)
        *seat = (struct seat){client, ++moments, is_being_answered};
}

/* Hangs up on the client that has been idle for longest, or if none is, on the slowest reader. */
static struct seat *vacate_seat(void)
{
    struct seat *least = seats;

    for (struct seat *seat = seats; seat < seats + MOST_CLIENTS; seat++)
        if (seat->is_being_answered != least->is_being_answered ? least->is_being_answered
                                                                : seat->used < least->used)
            least = seat;

    shutdown(MHD_get_connection_info(least->client, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
             SHUT_RDWR);
    return least;
}

/* A newcomer always gets a seat, so that idle clients can't keep a scrape waiting. */
static void on_connection(void *unused, struct MHD_Connection *client, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    bool is_new = event == MHD_CONNECTION_NOTIFY_STARTED;
    struct seat *seat = seat_of(is_new ? NULL : client);

    (void)unused;
    (void)state;
    if (is_new)
        *(seat ? seat : vacate_seat()) = (struct seat){client, ++moments, false};
    else if (seat)
        seat->client = NULL;
}

static void on_answered(void *unused, struct MHD_Connection *client, void **state,
                        enum MHD_RequestTerminationCode cause)
{
    (void)unused;
    (void)state;
    (void)cause;
    note_use(client, false);
}

static enum MHD_Result reply(struct MHD_Connection *client, unsigned status, const char *type,
                             struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;

    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, MHD_HTTP_HEADER_VARY, "Accept");

    enum MHD_Result result = MHD_queue_response(client, status, response);

    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result say(struct MHD_Connection *client, unsigned status, const char *text)
{
    return reply(
        client, status, plain_text,
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT));
}

static void free_body(void *body)
{
    unsent_bytes -= ((struct buffer *)body)->size;
    buffer_free(body);
    free(body);
}

static ssize_t read_body(void *state, uint64_t at, char *room, size_t size)
{
    const struct buffer *body = state;

    size = MIN(size, body->size - at);
    memcpy(room, body->bytes + at, size);
    return (ssize_t)size;
}

/* Takes over the body. */
static enum MHD_Result send_body(struct MHD_Connection *client, const char *type,
                                 struct buffer *body)
{
    struct MHD_Response *response =
        body->failed ? NULL
                     : MHD_create_response_from_callback(body->size, SENT_AT_ONCE, read_body, body,
                                                         free_body);

    unsent_bytes += body->size;
    if (response)
        return reply(client, MHD_HTTP_OK, type, response);

    free_body(body);
    return say(client, MHD_HTTP_SERVICE_UNAVAILABLE, "no memory for the answer\n");
}

static enum MHD_Result serve(struct MHD_Connection *client, struct registry *registry, bool is_tree)
{
    const char *job = MHD_lookup_connection_value(client, MHD_GET_ARGUMENT_KIND, "job");
    const char *depth = MHD_lookup_connection_value(client, MHD_GET_ARGUMENT_KIND, "depth");
    const char *accepted = MHD_lookup_connection_value(client, MHD_HEADER_KIND, "Accept");
    bool is_binary = !depth && accepted && strcmp(accepted, LIVE_BINARY_TYPE) == 0;
    const char *tree_type = is_binary ? LIVE_BINARY_TYPE : "application/json";
    uint64_t levels = 0;
    struct census census;

    if (depth && !quantity_whole(span_of(depth), UINT16_MAX, &levels))
        return say(client, MHD_HTTP_BAD_REQUEST, "depth is a number of levels\n");
    if (unsent_bytes > MOST_UNSENT_BYTES && is_tree)
        return say(client, MHD_HTTP_SERVICE_UNAVAILABLE, "other clients are still reading\n");

    const struct dump_form form = {is_binary ? ENCODING_BINARY : ENCODING_JSON,
                                   .levels = (unsigned)levels};
    struct buffer *body = calloc(1, sizeof *body);
    if (!body)
        return MHD_NO;

    if (!census_take(&census, registry, job,
                     is_tree && (!levels || levels > LEVELS_WITHOUT_SENDERS)))
        body->failed = true;
    else if (is_tree)
        live_tree_write(&census, &form, body);
    else
        metrics_write(&census, body);

    census_free(&census);
    return send_body(client, is_tree ? tree_type : "text/plain; version=0.0.4; charset=utf-8",
                     body);
}

/* On a busy machine the thread that receives comes first. Linux keeps a priority for each. */
static void give_way(void)
{
    static bool is_done;

    if (!is_done)
        setpriority(PRIO_PROCESS, (id_t)SYSCALL(gettid), getpriority(PRIO_PROCESS, 0) + NICENESS);
    is_done = true;
}

static enum MHD_Result answer(void *registry, struct MHD_Connection *client, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, // NOLINT(readability-non-const-parameter)
                              void **state)
{
    (void)version;
    (void)upload;
    (void)upload_size;
    (void)state;

    give_way();
    note_use(client, true);
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return say(client, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET is served\n");
    if (strcmp(path, "/metrics") == 0 || strcmp(path, LIVE_TREE_PATH) == 0)
        return serve(client, registry, strcmp(path, LIVE_TREE_PATH) == 0);
    return say(client, strcmp(path, "/") == 0 ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
               "iotree collect serves /metrics and " LIVE_TREE_PATH "\n");
}

/* The library's own limit leaves room for those that are being hung up on. */
struct MHD_Daemon *http_start(int fd, struct registry *registry)
{
    return MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer,
                            registry, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
                            2U * MOST_CLIENTS, MHD_OPTION_NOTIFY_CONNECTION, on_connection, NULL,
                            MHD_OPTION_NOTIFY_COMPLETED, on_answered, NULL,
                            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
}

void http_stop(struct MHD_Daemon *server)
{
    if (server)
        MHD_stop_daemon(server);
}
