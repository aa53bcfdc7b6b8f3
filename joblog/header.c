#include "joblog/header.h"

enum { MAGIC = 6567223, PADDING = 7 };

void log_header_encode(const struct log_header *header, struct buffer *out)
{
    const char version[LOG_VERSION_ROOM] = LOG_VERSION;
    const uint64_t magic = MAGIC;
    const uint8_t compression[1 + PADDING] = {header->compression};

    buffer_add(out, version, sizeof version);
    buffer_add(out, &magic, sizeof magic);
    buffer_add(out, compression, sizeof compression);
    buffer_add(out, &header->partial, sizeof header->partial);
    buffer_add(out, &header->names, sizeof header->names);
    buffer_add(out, header->modules, sizeof header->modules);
    buffer_add(out, header->module_versions, sizeof header->module_versions);
}

static void decode_extent(struct cursor *in, struct extent *extent)
{
    extent->offset = cursor_u64(in);
    extent->length = cursor_u64(in);
}

ucs_status_t log_header_decode(struct cursor *in, struct log_header *header)
{
    *header = (struct log_header){0};
    cursor_copy(in, header->version, LOG_VERSION_ROOM);

    uint64_t magic = cursor_u64(in);

    if (magic != MAGIC && __builtin_bswap64(magic) != MAGIC)
        return UCS_ERR_INVALID_PARAM;
    if (strcmp(header->version, LOG_VERSION) != 0)
        return UCS_ERR_UNSUPPORTED;

    header->swapped = in->swapped = magic != MAGIC;
    header->compression = cursor_u8(in);
    cursor_take(in, PADDING);
    header->partial = cursor_u64(in);

    decode_extent(in, &header->names);
    for (unsigned id = 0; id < LOG_SLOTS; id++)
        decode_extent(in, &header->modules[id]);
    for (unsigned id = 0; id < LOG_SLOTS; id++)
        header->module_versions[id] = cursor_u32(in);

    return in->overrun ? UCS_ERR_MESSAGE_TRUNCATED : UCS_OK;
}
