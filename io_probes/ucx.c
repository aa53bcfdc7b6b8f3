/* Sends `iotree run --ucx` the counters that UCX's own datagrams lack.
 *
 * UCX's dump at exit sends only the nodes that are still in use, and a program that has closed its
 * workers has none. A timer would miss its last interval, and makes UCX free an endpoint's
 * node twice. But UCX keeps freed nodes until its destructor runs, and ours runs before that. So we
 * have UCX encode the nodes in use and then the freed ones, and send the two dumps as one. */
#include "config/ucx.h"

#include "base/affix.h"
#include "base/symbols.h"
#include "config/quantity.h"
#include "transport/datagram.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucs/type/status.h>

/* The options of ucs_stats_serialize. */
enum { SERIALIZE_FREED = 1, SERIALIZE_BINARY = 2 };

/* The start of UCX's node. The root has no class while statistics are off. */
struct ucx_node {
    const void *cls;
};

/* Under other triggers UCX keeps no freed nodes, and another thread may be dumping. */
static bool dumps_at_exit(void)
{
    const char *trigger = variable_value("UCX_STATS_TRIGGER");

    return !*trigger || strcmp(trigger, "exit") == 0;
}

static bool find_receiver(union address *address)
{
    const char *dest = variable_value(UCX_DEST_VARIABLE);
    uint64_t port;

    return starts_with(dest, UCX_RECEIVER_PREFIX) &&
           quantity_whole(span_of(dest + strlen(UCX_RECEIVER_PREFIX)), UINT16_MAX, &port) &&
           address_from_number(address, UCX_RECEIVER_HOST, (uint16_t)port);
}

static void send_all_nodes(const struct link_map *libucs, struct udp_sender *sender)
{
    struct ucx_node *(*get_root)(void) = symbol_address(libucs, "ucs_stats_get_root", NULL);
    ucs_status_t (*serialize)(FILE *, struct ucx_node *, int) =
        symbol_address(libucs, "ucs_stats_serialize", NULL);
    struct ucx_node *root = get_root && serialize ? get_root() : NULL;
    struct buffer dumps = {0};
    FILE *stream = root && root->cls ? open_memstream(&dumps.bytes, &dumps.size) : NULL;

    if (!stream)
        return;

    bool is_whole = serialize(stream, root, SERIALIZE_BINARY) == UCS_OK &&
                    serialize(stream, root, SERIALIZE_BINARY | SERIALIZE_FREED) == UCS_OK;

    if (fclose(stream) == 0 && is_whole)
        udp_send(sender, ENCODING_UCX, &dumps);
    free(dumps.bytes);
}

/* The loader ends a preloaded library right after the program, before those that it links or has
 * opened. */
__attribute__((destructor)) static void send_at_exit(void)
{
    struct udp_sender sender = {0};

    if (!ucx_sends_to_run() || !dumps_at_exit() || !find_receiver(&sender.to))
        return;

    int program_errno = errno;
    const struct link_map *libucs = symbol_owner(_r_debug.r_map, "ucs_stats_serialize");

    if (libucs)
        send_all_nodes(libucs, &sender);
    errno = program_errno;
}
