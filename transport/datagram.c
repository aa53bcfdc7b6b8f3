#include "transport/datagram.h"

#include "base/cursor.h"

#include <endian.h>

enum { MAGIC_SIZE = 8 };

static const char our_magic[] = "IOTREEU1";
static const char ucx_magic[] = "UCSSTAT1";

/* UCX's receiver takes its own byte order only. */
void datagram_write_header(const struct fragment *fragment, char header[DATAGRAM_HEADER_SIZE])
{
    bool is_ours = fragment->encoding != ENCODING_UCX;
    uint64_t serial = is_ours ? htole64(fragment->serial) : fragment->serial;
    uint32_t place[] = {fragment->total, fragment->offset, fragment->size};

    for (size_t i = 0; is_ours && i < sizeof place / sizeof *place; i++)
        place[i] = htole32(place[i]);

    header = mempcpy(header, is_ours ? our_magic : ucx_magic, MAGIC_SIZE);
    header = mempcpy(header, &serial, sizeof serial);
    memcpy(header, place, sizeof place);
}

static void read_fields(struct cursor in, bool swapped, struct fragment *fragment)
{
    in.swapped = swapped;
    fragment->serial = cursor_u64(&in);
    fragment->total = cursor_u32(&in);
    fragment->offset = cursor_u32(&in);
    fragment->size = cursor_u32(&in);
    fragment->bytes = (const char *)in.next;
}

enum datagram_fault datagram_read(const char *bytes, size_t size, struct fragment *fragment)
{
    struct cursor in = cursor_over(bytes, size < LONGEST_DATAGRAM ? size : LONGEST_DATAGRAM);
    const char *magic = cursor_take(&in, MAGIC_SIZE);
    bool is_ours = magic && memcmp(magic, our_magic, MAGIC_SIZE) == 0;

    if (!is_ours && (!magic || memcmp(magic, ucx_magic, MAGIC_SIZE) != 0))
        return DATAGRAM_FOREIGN;
    if (size > LONGEST_DATAGRAM)
        return DATAGRAM_OVERSIZED;
    if (size < DATAGRAM_HEADER_SIZE)
        return DATAGRAM_CUT;

    /* In the wrong order, any size that a fragment can have comes out far too large. */
    fragment->encoding = is_ours ? ENCODING_BINARY : ENCODING_UCX;
    read_fields(in, is_ours && BYTE_ORDER != LITTLE_ENDIAN, fragment);
    if (!is_ours && fragment->size > UINT16_MAX)
        read_fields(in, true, fragment);

    if (fragment->size > size - DATAGRAM_HEADER_SIZE)
        return DATAGRAM_CUT;
    if (fragment->total > LONGEST_DATAGRAM_DUMP)
        return DATAGRAM_OVERSIZED;
    if (fragment->size < size - DATAGRAM_HEADER_SIZE || fragment->size == 0 ||
        (uint64_t)fragment->offset + fragment->size > fragment->total)
        return DATAGRAM_CORRUPT;
    return DATAGRAM_SOUND;
}
