/* Reads JSON a token at a time, for a caller that knows what must come. Unlike the usual
 * libraries, it keeps all 64 bits of an unsigned integer, and turns \udcHH back into its byte. */
#ifndef IOTREE_TRANSPORT_JSON_SCANNER_H
#define IOTREE_TRANSPORT_JSON_SCANNER_H

#include "base/buffer.h"
#include "base/cursor.h"

#include <ucs/type/status.h>

/* The first failure stays, with the cursor where it was met. Later reads give false, 0 or "". */
struct json_scanner {
    struct cursor *in;
    ucs_status_t status;
    const char *cause;
    struct buffer text; /* the last string or word; the user frees it */
};

void json_fail(struct json_scanner *scanner, ucs_status_t status, const char *cause);

/* Steps over `token` if it is next. The second fails if it isn't. */
bool json_accept(struct json_scanner *scanner, const char *token);
void json_expect(struct json_scanner *scanner, const char *token);

/* The same for a key and its colon, with the comma before it if there is one. */
bool json_accept_key(struct json_scanner *scanner, const char *key);
void json_expect_key(struct json_scanner *scanner, const char *key);

/* Inside an array: whether an item follows the `count` before it. Steps over a comma or the end. */
bool json_has_item(struct json_scanner *scanner, size_t count);

/* Valid until the next read. */
const char *json_string(struct json_scanner *scanner);

/* A negative one is in two's complement. */
uint64_t json_integer(struct json_scanner *scanner);
double json_real(struct json_scanner *scanner);

#endif
