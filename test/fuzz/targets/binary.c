/* The input is a stream of our binary dumps, and then the bare tree of one, past its checksum. */
#include "stats/codec.h"
#include "test/fuzz/fuzz.h"

static ucs_status_t decode_body(struct cursor *in, struct stats_tree *tree, const char **cause)
{
    (void)cause;
    return stats_decode(in, tree);
}

int fuzz_one(const uint8_t *bytes, size_t size)
{
    fuzz_dumps(dump_decode, bytes, size);
    fuzz_dumps(decode_body, bytes, size);
    return 0;
}
