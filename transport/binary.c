/* Our binary dump: a frame that stands alone, in a file or a datagram, around an encoded tree. */
#include "stats/codec.h"
#include "transport/decode.h"

#include <endian.h>

/* Fletcher's sums can't overflow within this many words. */
enum { WORDS_IN_BLOCK = 1 << 16 };

/* Fletcher-64, which needs no table and no library. */
static uint64_t checksum_of(const char *bytes, size_t size)
{
    uint64_t low = 0;
    uint64_t high = 0;
    uint32_t word;

    while (size >= sizeof word) {
        size_t words = MIN(size / sizeof word, WORDS_IN_BLOCK);

        for (size -= words * sizeof word; words > 0; words--, bytes += sizeof word) {
            memcpy(&word, bytes, sizeof word);
            low += le32toh(word);
            high += low;
        }
        low %= UINT32_MAX;
        high %= UINT32_MAX;
    }
    if (size > 0) {
        word = 0;
        memcpy(&word, bytes, size);
        low += le32toh(word);
        high += low;
    }
    return high % UINT32_MAX << 32 | low % UINT32_MAX;
}

void binary_encode(const struct stats_tree *tree, struct buffer *out)
{
    const uint32_t version = htole32(BINARY_VERSION);
    uint64_t seal[2] = {0};

    buffer_add(out, BINARY_MAGIC, BINARY_MAGIC_SIZE);
    buffer_add(out, &version, sizeof version);
    buffer_add(out, seal, sizeof seal);

    size_t start = out->size;

    stats_encode(tree, out);
    if (out->failed)
        return;

    seal[0] = htole64(out->size - start);
    seal[1] = htole64(checksum_of(out->bytes + start, out->size - start));
    memcpy(out->bytes + start - sizeof seal, seal, sizeof seal);
}

ucs_status_t binary_decode(struct cursor *in, struct stats_tree *tree, const char **cause)
{
    struct cursor frame = cursor_over(in->next, in->left);
    const char *magic = cursor_take(&frame, BINARY_MAGIC_SIZE);
    uint32_t version = le32toh(cursor_u32(&frame));
    uint64_t length = le64toh(cursor_u64(&frame));
    uint64_t checksum = le64toh(cursor_u64(&frame));

    if (frame.overrun)
        return UCS_ERR_MESSAGE_TRUNCATED;
    if (memcmp(magic, BINARY_MAGIC, BINARY_MAGIC_SIZE) != 0 || version != BINARY_VERSION) {
        *cause = "it is not of version 1, which this release reads";
        return UCS_ERR_UNSUPPORTED;
    }

    const char *bytes = cursor_take(&frame, length);

    if (!bytes)
        return UCS_ERR_MESSAGE_TRUNCATED;
    if (checksum_of(bytes, length) != checksum) {
        *cause = "it fails its checksum";
        return UCS_ERR_INVALID_PARAM;
    }

    struct cursor body = cursor_over(bytes, length);
    ucs_status_t status = stats_decode(&body, tree);

    cursor_take(in, BINARY_HEADER_SIZE + length - body.left);
    if (status == UCS_ERR_MESSAGE_TRUNCATED || (status == UCS_OK && body.left > 0)) {
        *cause = "its tree doesn't have the length that its header gives";
        return UCS_ERR_INVALID_PARAM;
    }
    return status;
}
