/* The input is datagrams, each after its size in two bytes and its source in one. They go through a
 * collector, without its sockets. */
#include "cli/collect/census.h"
#include "cli/collect/rates.h"
#include "stats/codec.h"
#include "test/fuzz/fuzz.h"
#include "transport/reassembly.h"

enum { MOST_BYTES = 8 << 20, LIFETIME = 16 };

struct collector {
    struct reassembly *reassembly;
    struct registry registry;
    struct message message;
};

static void take_dump(struct collector *collector, const struct fragment *last, const char *whole)
{
    if (message_read(&collector->message, last, whole) == ACCEPTED)
        registry_take(&collector->registry, &collector->message);
}

/* A fuzzer can't mend a checksum, so a dump of ours is also taken as if its own were right. */
static void take_mended(struct collector *collector, struct fragment last, const char *whole)
{
    struct cursor body = cursor_over(whole, last.total);
    struct stats_tree tree = {0};
    struct buffer mended = {0};

    if (last.encoding == ENCODING_BINARY && cursor_take(&body, BINARY_HEADER_SIZE) &&
        stats_decode(&body, &tree) == UCS_OK) {
        binary_encode(&tree, &mended);
        last.total = (uint32_t)mended.size;
        take_dump(collector, &last, mended.bytes);
    }
    buffer_free(&mended);
    stats_tree_free(&tree);
}

static void receive(struct collector *collector, struct cursor *in, uint64_t now)
{
    size_t size = cursor_u8(in);

    size += (size_t)cursor_u8(in) << 8;

    uint8_t source = cursor_u8(in);
    const char *bytes = cursor_take(in, size);
    const char *whole;
    struct fragment fragment;

    if (bytes && datagram_read(bytes, size, &fragment) == DATAGRAM_SOUND &&
        reassembly_add(collector->reassembly, source, &fragment, now, &whole) ==
            FRAGMENT_COMPLETES) {
        take_dump(collector, &fragment, whole);
        take_mended(collector, fragment, whole);
    }
    reassembly_expire(collector->reassembly, now - LIFETIME);
}

static void answer(struct registry *registry)
{
    struct census census = {0};
    struct buffer out = {0};

    if (census_take(&census, registry, NULL, WITH_SENDERS | WITH_TALLIES)) {
        metrics_write(&census, UINT64_MAX, &out);
        live_tree_write(&census, &(struct dump_form){.encoding = ENCODING_JSON}, &out);
    }
    rates_write(registry, 0, NULL, &out);
    rates_free();
    buffer_free(&out);
    census_free(&census);
}

int fuzz_one(const uint8_t *bytes, size_t size)
{
    struct collector collector = {.reassembly = reassembly_new(MOST_BYTES)};
    struct cursor in = cursor_over(bytes, size);

    INSIST(collector.reassembly &&
           registry_start(&collector.registry,
                          (struct registry_rules){.most_senders = 3, .most_tallies = 2}));
    for (uint64_t now = LIFETIME; in.left > 0 && !in.overrun; now++)
        receive(&collector, &in, now);

    answer(&collector.registry);
    registry_sweep(&collector.registry);

    message_free(&collector.message);
    registry_free(&collector.registry);
    reassembly_free(collector.reassembly);
    return 0;
}
