/* Gets one URL again and again with libcurl, on libev's default loop, which it never blocks. */
#ifndef IOTREE_CLI_TOP_FETCH_H
#define IOTREE_CLI_TOP_FETCH_H

#include "base/buffer.h"

#include <curl/curl.h>
#include <ev.h>

struct fetch {
    /* Called once for each fetch_start. `problem` is NULL if `body` holds the answer. */
    void (*on_done)(struct fetch *fetch, const char *problem);
    void *context;

    char *url;
    char *shown_url; /* without a user or password */
    struct buffer body;

    CURLM *multi;
    CURL *easy;
    ev_timer timer;
    char error[CURL_ERROR_SIZE];
};

/* `address` is HOST:PORT or an HTTP URL; one without a path gets `default_path`. Gives what is
 * wrong with it, or NULL. The caller closes the fetch in either case. */
const char *fetch_open(struct fetch *fetch, const char *address, const char *default_path);
void fetch_start(struct fetch *fetch);
void fetch_close(struct fetch *fetch);

#endif
