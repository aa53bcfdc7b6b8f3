#include "cli/top/fetch.h"

#include "cli/top/model.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <strings.h>

enum { CONNECT_SECONDS = 3, SILENT_SECONDS = 5, ANSWER_SECONDS = 60, HTTP_OK = 200 };
enum { LARGEST_ANSWER_MIB = 512 };

static size_t on_bytes(char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *body = context;

    if (body->size + size * count > (size_t)LARGEST_ANSWER_MIB << 20)
        return 0;

    buffer_add(body, bytes, size * count);
    return body->failed ? 0 : size * count;
}

static const char *problem_of(struct fetch *fetch, CURLcode result)
{
    long status = 0;
    long error = 0;

    curl_easy_getinfo(fetch->easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(fetch->easy, CURLINFO_OS_ERRNO, &error);

    if (result == CURLE_COULDNT_CONNECT && error)
        return strerror((int)error);
    if (result == CURLE_OPERATION_TIMEDOUT)
        return "it doesn't answer in time";
    if (result == CURLE_WRITE_ERROR)
        return "its answer is too large";
    if (result != CURLE_OK)
        return *fetch->error ? fetch->error : curl_easy_strerror(result);
    if (status == HTTP_OK)
        return NULL;

    snprintf(fetch->error, sizeof fetch->error, "it answers with HTTP status %ld", status);
    return fetch->error;
}

static void act(struct fetch *fetch, curl_socket_t socket, int events)
{
    int left;

    curl_multi_socket_action(fetch->multi, socket, events, &left);

    const CURLMsg *message = curl_multi_info_read(fetch->multi, &left);

    if (message && message->msg == CURLMSG_DONE) {
        const char *problem = problem_of(fetch, message->data.result);

        curl_multi_remove_handle(fetch->multi, fetch->easy);
        fetch->on_done(fetch, problem);
    }
}

static void on_ready(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)loop;
    act(watcher->data, watcher->fd,
        (events & EV_READ ? CURL_CSELECT_IN : 0) | (events & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_timeout(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    act(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *assigned)
{
    struct fetch *fetch = context;
    ev_io *watcher = assigned ? assigned : needed(calloc(1, sizeof *watcher));

    (void)easy;
    ev_io_stop(EV_DEFAULT, watcher);
    if (what == CURL_POLL_REMOVE) {
        free(watcher);
        return 0;
    }

    ev_io_init(watcher, on_ready, socket,
               (what & CURL_POLL_IN ? EV_READ : 0) | (what & CURL_POLL_OUT ? EV_WRITE : 0));
    watcher->data = fetch;
    ev_io_start(EV_DEFAULT, watcher);
    curl_multi_assign(fetch->multi, socket, watcher);
    return 0;
}

static int watch_time(CURLM *multi, long milliseconds, void *context)
{
    struct fetch *fetch = context;

    (void)multi;
    ev_timer_stop(EV_DEFAULT, &fetch->timer);
    if (milliseconds >= 0) {
        ev_timer_set(&fetch->timer, (double)milliseconds / 1000, 0);
        ev_timer_start(EV_DEFAULT, &fetch->timer);
    }
    return 0;
}

static bool part_is(CURLU *url, CURLUPart which, const char *wanted)
{
    char *part = NULL;
    bool is = curl_url_get(url, which, &part, 0) == CURLUE_OK && strcasecmp(part, wanted) == 0;

    curl_free(part);
    return is;
}

static bool is_loopback(CURLU *url)
{
    char *host = NULL;
    struct in_addr address;
    bool is_ipv4_loopback = curl_url_get(url, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                            inet_pton(AF_INET, host, &address) == 1 &&
                            ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;

    curl_free(host);
    return is_ipv4_loopback || part_is(url, CURLUPART_HOST, "localhost") ||
           part_is(url, CURLUPART_HOST, "[::1]");
}

static const char *parse_address(struct fetch *fetch, CURLU *url, const char *address,
                                 const char *default_path)
{
    CURLUcode result = curl_url_set(url, CURLUPART_URL, address, CURLU_GUESS_SCHEME);
    bool has_scheme = strstr(address, "://");
    char *port = NULL;

    if (result != CURLUE_OK)
        return curl_url_strerror(result);
    if (!has_scheme && curl_url_get(url, CURLUPART_PORT, &port, 0) != CURLUE_OK)
        return "it has no port";

    curl_free(port);
    if (!has_scheme)
        curl_url_set(url, CURLUPART_SCHEME, "http", 0);
    if (!part_is(url, CURLUPART_SCHEME, "http") && !part_is(url, CURLUPART_SCHEME, "https"))
        return "it is neither http nor https";
    if (part_is(url, CURLUPART_PATH, "/"))
        curl_url_set(url, CURLUPART_PATH, default_path, 0);

    curl_url_get(url, CURLUPART_URL, &fetch->url, 0);
    curl_url_set(url, CURLUPART_USER, NULL, 0);
    curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
    curl_url_get(url, CURLUPART_URL, &fetch->shown_url, 0);
    needed(fetch->url);
    needed(fetch->shown_url);
    return NULL;
}

static void set_options(struct fetch *fetch)
{
    CURL *easy = fetch->easy;

    curl_easy_setopt(easy, CURLOPT_URL, fetch->url);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "iotree/" IOTREE_VERSION);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, fetch->error);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &fetch->body);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, (long)ANSWER_SECONDS);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* or it waits for a stuck name lookup */
#endif

    curl_multi_setopt(fetch->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(fetch->multi, CURLMOPT_SOCKETDATA, fetch);
    curl_multi_setopt(fetch->multi, CURLMOPT_TIMERFUNCTION, watch_time);
    curl_multi_setopt(fetch->multi, CURLMOPT_TIMERDATA, fetch);
}

const char *fetch_open(struct fetch *fetch, const char *address, const char *default_path)
{
    CURLU *url = needed(curl_url());
    const char *problem = parse_address(fetch, url, address, default_path);

    fetch->easy = needed(curl_easy_init());
    fetch->multi = needed(curl_multi_init());
    ev_init(&fetch->timer, on_timeout);
    fetch->timer.data = fetch;

    set_options(fetch);
    if (is_loopback(url))
        curl_easy_setopt(fetch->easy, CURLOPT_PROXY, "");

    curl_url_cleanup(url);
    return problem;
}

void fetch_start(struct fetch *fetch)
{
    fetch->body.size = 0;
    fetch->body.failed = false;
    if (curl_multi_add_handle(fetch->multi, fetch->easy) != CURLM_OK)
        fetch->on_done(fetch, "libcurl can't start a request");
}

void fetch_close(struct fetch *fetch)
{
    curl_multi_remove_handle(fetch->multi, fetch->easy);
    curl_easy_cleanup(fetch->easy);
    curl_multi_cleanup(fetch->multi);
    ev_timer_stop(EV_DEFAULT, &fetch->timer);
    curl_free(fetch->url);
    curl_free(fetch->shown_url);
    buffer_free(&fetch->body);
}
