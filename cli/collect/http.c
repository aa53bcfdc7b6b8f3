#include "cli/collect/http.h"

#include "base/syscall.h"
#include "cli/collect/answers.h"
#include "cli/collect/rates.h"
#include "cli/command.h"
#include "cli/live/token.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_CLIENTS = 256, IDLE_SECONDS = 30, NICENESS = 10, PEM_ROOM = 64 << 10 };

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
static struct token token;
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
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");

    /* The page has the rest of its policy in itself, where this part would count for nothing. */
    MHD_add_response_header(response, "Content-Security-Policy", "frame-ancestors 'none'");
    if (status == MHD_HTTP_UNAUTHORIZED) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                                "Basic realm=\"iotree\", charset=\"UTF-8\"");
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                                "Bearer realm=\"iotree\"");
    }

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

/* A browser can only send it as a password, with any user name. */
static bool has_token(struct MHD_Connection *client)
{
    static const char scheme[] = "Bearer ";
    const char *said =
        MHD_lookup_connection_value(client, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION);

    if (said && strncasecmp(said, scheme, strlen(scheme)) == 0) {
        said += strlen(scheme);
        return token_matches(&token, said + strspn(said, " "));
    }

    char *password = NULL;
    char *user = MHD_basic_auth_get_username_password(client, &password);
    bool is_right = user && password && token_matches(&token, password);

    MHD_free(user);
    MHD_free(password);
    return is_right;
}

static enum MHD_Result serve(struct MHD_Connection *client, struct registry *registry,
                             const char *path)
{
    struct answer answer = {.body = calloc(1, sizeof *answer.body)};

    if (!answer.body)
        return MHD_NO;

    answer_request(&answer, registry, client, path);
    if (answer.status == MHD_HTTP_OK)
        return send_body(client, answer.type, answer.body);

    buffer_free(answer.body);
    free(answer.body);
    return say(client, answer.status, answer.refusal);
}

/* On a busy machine the thread that receives comes first. Linux keeps a priority for each. */
static void give_way(void)
{
    static bool is_done;

    if (!is_done)
        setpriority(PRIO_PROCESS, (id_t)SYSCALL(gettid), getpriority(PRIO_PROCESS, 0) + NICENESS);
    is_done = true;
}

static enum MHD_Result on_request(void *registry, struct MHD_Connection *client, const char *path,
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
    if (*token.text && !has_token(client))
        return say(client, MHD_HTTP_UNAUTHORIZED,
                   "this needs the collector's token, as a bearer token or as the password\n");
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return say(client, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET is served\n");
    if (unsent_bytes > MOST_UNSENT_BYTES && strcmp(path, METRICS_PATH) != 0)
        return say(client, MHD_HTTP_SERVICE_UNAVAILABLE, "other clients are still reading\n");
    return serve(client, registry, path);
}

static bool read_pem(const char *path, char text[PEM_ROOM])
{
    const char *problem = secret_read(path, text, PEM_ROOM);

    if (problem)
        command_error("%s: %s", path, problem);
    return !problem;
}

static bool read_secrets(const struct http_secrets *files, char *certificate, char *key)
{
    if (files->token && !token_read(&token, files->token))
        return false;
    if (files->certificate && MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES) {
        command_error("this system's libmicrohttpd was built without TLS");
        return false;
    }
    return !files->certificate ||
           (read_pem(files->certificate, certificate) && read_pem(files->key, key));
}

/* The library's own limit leaves room for those that are being hung up on. */
struct MHD_Daemon *http_start(int fd, struct registry *registry, const struct http_secrets *files)
{
    static char certificate[PEM_ROOM];
    static char key[PEM_ROOM];
    struct MHD_OptionItem tls[] = {{MHD_OPTION_HTTPS_MEM_CERT, 0, certificate},
                                   {MHD_OPTION_HTTPS_MEM_KEY, 0, key},
                                   {MHD_OPTION_END, 0, NULL}};

    if (!read_secrets(files, certificate, key))
        return NULL;
    if (!files->certificate)
        tls[0].option = MHD_OPTION_END;

    struct MHD_Daemon *server = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC | (files->certificate ? MHD_USE_TLS : 0), 0,
        NULL, NULL, on_request, registry, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
        2U * MOST_CLIENTS, MHD_OPTION_NOTIFY_CONNECTION, on_connection, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, on_answered, NULL, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_ARRAY, tls, MHD_OPTION_END);

    if (!server && files->certificate)
        command_error("can't start the HTTPS server: are %s and %s a certificate and its key, in "
                      "PEM and without a password?",
                      files->certificate, files->key);
    else if (!server)
        command_error("can't start the HTTP server");
    return server;
}

void http_stop(struct MHD_Daemon *server)
{
    if (server)
        MHD_stop_daemon(server);
    rates_free();
}
