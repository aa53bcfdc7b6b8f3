/* The feed of a collector: it fetches the live tree with libcurl, and reports its senders. */
#include "cli/output.h"
#include "cli/top/top.h"
#include "stats/schema/live.h"
#include "transport/decode.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <strings.h>

enum {
    CONNECT_SECONDS = 3,
    SILENT_SECONDS = 5,
    ANSWER_SECONDS = 60,
};
enum { HTTP_OK = 200, HTTP_UNAUTHORIZED = 401 };
enum { LARGEST_ANSWER_MIB = 512, LONGEST_WAIT_MS = 25 };

static struct feed feed = {.when_empty = "The collector knows of no job."};

static CURLM *multi;
static CURL *easy;
static bool has_token;
static int running; /* 1 while an answer is awaited */
static struct buffer body;
static char error_text[CURL_ERROR_SIZE];

/* Gives why the answer is no collector's tree, or NULL. */
static const char *take_tree(struct model *model)
{
    struct cursor in = cursor_over(body.bytes, body.size);
    struct stats_tree tree = {0};
    const char *cause;

    if (dump_decode(&in, &tree, &cause) == UCS_OK)
        cause =
            stats_entry_child(tree.root, &live_collector_class) ? NULL : "it is some other dump";

    if (!cause) {
        model_begin(model);
        STATS_EACH_CHILD (entry, tree.root)
            if (stats_entry_is(entry, &live_job_class))
                model_report_job(model, entry);
        model_end(model);
    }

    stats_tree_free(&tree);
    return cause;
}

static size_t on_bytes(char *bytes, size_t size, size_t count, void *context)
{
    (void)context;
    if (body.size + size * count > (size_t)LARGEST_ANSWER_MIB << 20)
        return 0;

    buffer_add(&body, bytes, size * count);
    return body.failed ? 0 : size * count;
}

static const char *problem_of(CURLcode result)
{
    long status = 0;
    long error = 0;

    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(easy, CURLINFO_OS_ERRNO, &error);

    if (result == CURLE_COULDNT_CONNECT && error)
        return strerror((int)error);
    if (result == CURLE_OPERATION_TIMEDOUT)
        return "it doesn't answer in time";
    if (result == CURLE_WRITE_ERROR)
        return "its answer is too large";
    if (result != CURLE_OK)
        return *error_text ? error_text : curl_easy_strerror(result);
    if (status == HTTP_OK)
        return NULL;
    if (status == HTTP_UNAUTHORIZED)
        return has_token ? "it refuses the token" : "it needs a token: give --token-file";

    snprintf(error_text, sizeof error_text, "it answers with HTTP status %ld", status);
    return error_text;
}

static bool sample_cluster(void)
{
    int left;

    if (running) {
        curl_multi_poll(multi, NULL, 0, LONGEST_WAIT_MS, NULL);
    } else {
        buffer_free(&body);
        curl_multi_add_handle(multi, easy);
    }

    curl_multi_perform(multi, &running);
    if (running)
        return false;

    const CURLMsg *done = curl_multi_info_read(multi, &left);
    const char *problem = done ? problem_of(done->data.result) : "libcurl can't start a request";

    curl_multi_remove_handle(multi, easy);
    feed.failure.size = 0;
    if (problem)
        buffer_format(&feed.failure, "can't reach the collector at %s: %s", feed.title, problem);
    else if ((problem = take_tree(&feed.model)))
        buffer_format(&feed.failure, "%s sends no tree of a collector: %s", feed.title, problem);
    return true;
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

/* Gives what is wrong with it, or NULL. */
static const char *parse_address(CURLU *url, const char *address, const char *scheme)
{
    static const char not_http[] = "it is neither http nor https";
    CURLUcode result = curl_url_set(url, CURLUPART_URL, address, CURLU_GUESS_SCHEME);
    bool has_scheme = strstr(address, "://");
    char *port = NULL;
    char *text = NULL;
    char *shown = NULL;

    if (result != CURLUE_OK)
        return result == CURLUE_BAD_PORT_NUMBER      ? "its port is not a number up to 65535"
               : result == CURLUE_UNSUPPORTED_SCHEME ? not_http
                                                     : "it is not a URL";
    if (!has_scheme && curl_url_get(url, CURLUPART_PORT, &port, 0) != CURLUE_OK)
        return "it has no port";

    curl_free(port);
    if (!has_scheme)
        curl_url_set(url, CURLUPART_SCHEME, scheme, 0);
    if (!part_is(url, CURLUPART_SCHEME, "http") && !part_is(url, CURLUPART_SCHEME, "https"))
        return not_http;
    if (part_is(url, CURLUPART_PATH, "/"))
        curl_url_set(url, CURLUPART_PATH, LIVE_TREE_PATH, 0);

    curl_url_get(url, CURLUPART_URL, &text, 0);
    curl_easy_setopt(easy, CURLOPT_URL, needed(text));
    curl_free(text);

    /* The title is the URL without a user or password. */
    curl_url_set(url, CURLUPART_USER, NULL, 0);
    curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
    curl_url_get(url, CURLUPART_URL, &shown, 0);
    feed.title = needed(shown);
    return NULL;
}

static void set_options(CURLU *url, const struct collector_request *request)
{
    static struct curl_slist headers = {.data = "Accept: " LIVE_BINARY_TYPE};

    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, &headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "iotree/" IOTREE_VERSION);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, error_text);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, (long)ANSWER_SECONDS);
    if (is_loopback(url))
        curl_easy_setopt(easy, CURLOPT_PROXY, "");

    if (request->token) {
        has_token = true;
        curl_easy_setopt(easy, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(easy, CURLOPT_XOAUTH2_BEARER, request->token);
    }
    if (request->ca_file) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, request->ca_file);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
}

struct feed *feed_of_collector(const struct collector_request *request, const char **problem)
{
    CURLU *url = needed(curl_url());

    easy = needed(curl_easy_init());
    multi = needed(curl_multi_init());
    feed.sample = sample_cluster;

    *problem = parse_address(url, request->address, request->ca_file ? "https" : "http");
    if (!*problem && request->ca_file && !part_is(url, CURLUPART_SCHEME, "https"))
        *problem = "--ca-file needs https";
    set_options(url, request);
    curl_url_cleanup(url);
    return *problem ? NULL : &feed;
}
