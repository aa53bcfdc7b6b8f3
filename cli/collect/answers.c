#include "cli/collect/answers.h"

#include "base/hash.h"
#include "cli/collect/census.h"
#include "cli/collect/rates.h"
#include "cli/collect/scrapers.h"
#include "config/quantity.h"

#include <netinet/in.h>

extern const char live_page[]; /* from page/ */

static const char json_type[] = "application/json";

static const char *argument(struct MHD_Connection *client, const char *name)
{
    return MHD_lookup_connection_value(client, MHD_GET_ARGUMENT_KIND, name);
}

static const char *header(struct MHD_Connection *client, const char *name)
{
    return MHD_lookup_connection_value(client, MHD_HEADER_KIND, name);
}

static void refuse(struct answer *answer, unsigned status, const char *words)
{
    answer->status = status;
    answer->refusal = words;
}

/* Its address, since its port may change. */
static uint64_t scraper_key(struct MHD_Connection *client, const char *job)
{
    const void *from =
        MHD_get_connection_info(client, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    const struct sockaddr_in *four = from;
    const struct sockaddr_in6 *six = from;
    uint64_t key = hash_text(1, job ? job : "");

    return four->sin_family == AF_INET6
               ? hash_bytes(key, (const char *)&six->sin6_addr, sizeof six->sin6_addr)
               : hash_mix(key, four->sin_addr.s_addr);
}

/* Prometheus says how long it will wait, which tells it from a person, who wants no zeros. */
static void answer_metrics(struct answer *answer, struct registry *registry,
                           struct MHD_Connection *client)
{
    const char *job = argument(client, "job");
    uint64_t zeros_after_ns = UINT64_MAX;
    struct census census;

    answer->type = "text/plain; version=0.0.4; charset=utf-8";
    answer->body->failed = !census_take(&census, registry, job, WITH_TALLIES);
    if (header(client, "X-Prometheus-Scrape-Timeout-Seconds"))
        zeros_after_ns = scrapers_note(scraper_key(client, job), census.taken_ns);

    if (!answer->body->failed)
        metrics_write(&census, zeros_after_ns, answer->body);
    census_free(&census);
}

static void answer_tree(struct answer *answer, struct registry *registry,
                        struct MHD_Connection *client)
{
    const char *depth = argument(client, "depth");
    const char *accepted = header(client, "Accept");
    bool is_binary = !depth && accepted && strcmp(accepted, LIVE_BINARY_TYPE) == 0;
    uint64_t levels = 0;
    struct census census;

    if (depth && !quantity_whole(span_of(depth), UINT16_MAX, &levels)) {
        refuse(answer, MHD_HTTP_BAD_REQUEST, "depth is a number of levels\n");
        return;
    }

    const struct dump_form form = {is_binary ? ENCODING_BINARY : ENCODING_JSON,
                                   .levels = (unsigned)levels};
    enum census_extent extent =
        !levels || levels > LEVELS_WITHOUT_SENDERS ? WITH_SENDERS : JOBS_ONLY;

    answer->type = is_binary ? LIVE_BINARY_TYPE : json_type;
    answer->body->failed = !census_take(&census, registry, argument(client, "job"), extent);
    if (!answer->body->failed)
        live_tree_write(&census, &form, answer->body);
    census_free(&census);
}

static void answer_rates(struct answer *answer, struct registry *registry,
                         struct MHD_Connection *client)
{
    const char *row = argument(client, "row");
    uint64_t key = 0;

    answer->type = json_type;
    if (row && !quantity_whole(span_of(row), UINT64_MAX, &key))
        refuse(answer, MHD_HTTP_BAD_REQUEST, "row is the key of a row\n");
    else if (!rates_write(registry, key, argument(client, "sort"), answer->body))
        refuse(answer, MHD_HTTP_GONE, "no row has this key now\n");
}

void answer_request(struct answer *answer, struct registry *registry, struct MHD_Connection *client,
                    const char *path)
{
    answer->status = MHD_HTTP_OK;

    if (strcmp(path, METRICS_PATH) == 0) {
        answer_metrics(answer, registry, client);
    } else if (strcmp(path, LIVE_TREE_PATH) == 0) {
        answer_tree(answer, registry, client);
    } else if (strcmp(path, "/rates") == 0) {
        answer_rates(answer, registry, client);
    } else if (strcmp(path, "/") == 0) {
        answer->type = "text/html; charset=utf-8";
        buffer_add_text(answer->body, live_page);
    } else {
        refuse(answer, MHD_HTTP_NOT_FOUND,
               "iotree collect serves /, " METRICS_PATH ", " LIVE_TREE_PATH " and /rates\n");
    }
}
