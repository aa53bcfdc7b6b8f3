#include "cli/collect/http.h"

#include "cli/collect/census.h"
#include "config/quantity.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_CLIENTS = 32, IDLE_SECONDS = 30, NICENESS = 10 };

/* An answer is held whole until its client has read it. */
enum { MOST_UNSENT_BYTES = 256 << 20 };

static const char plain_text[] = "text/plain; charset=utf-8";

/* Only the server's thread uses it. */
static size_t unsent_bytes;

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

/* Takes over the body. */
static enum MHD_Result send_body(struct MHD_Connection *client, const char *type,
                                 struct buffer *body)
{
    struct MHD_Response *response = body->failed
                                        ? NULL
                                        : MHD_create_response_from_buffer_with_free_callback_cls(
                                              body->size, body->bytes, free_body, body);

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
        setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + NICENESS);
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
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return say(client, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET is served\n");
    if (strcmp(path, "/metrics") == 0 || strcmp(path, LIVE_TREE_PATH) == 0)
        return serve(client, registry, strcmp(path, LIVE_TREE_PATH) == 0);
    return say(client, strcmp(path, "/") == 0 ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
               "iotree collect serves /metrics and " LIVE_TREE_PATH "\n");
}

struct MHD_Daemon *http_start(int fd, struct registry *registry)
{
    return MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer,
                            registry, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
                            (unsigned)MOST_CLIENTS, MHD_OPTION_CONNECTION_TIMEOUT,
                            (unsigned)IDLE_SECONDS, MHD_OPTION_END);
}

void http_stop(struct MHD_Daemon *server)
{
    if (server)
        MHD_stop_daemon(server);
}
