#include "joblog/darshan/header.h"

#include "joblog/darshan/record.h"

enum { MAGIC = 6567223, PADDING = 7, OLD_PADDING = 3, OLD_SLOTS = 16, OLD_SIZE = 360 };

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

static uint32_t release_of(const char *version)
{
    static const struct {
        char version[LOG_VERSION_ROOM];
        uint32_t release;
    } known[] = {{"3.00", 300}, {"3.10", 310}, {"3.20", 320}, {"3.21", 321}, {LOG_VERSION, 341}};

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(version, known[i].version) == 0)
            return known[i].release;
    return 0;
}

/* H5D came in 3.20 and PNETCDF_VAR in 3.41, and each moved the later modules up a slot. */
static unsigned id_of_slot(const struct log_header *header, unsigned slot)
{
    slot += header->release < 320 && slot >= LAYER_H5D;
    return slot + (header->release < 341 && slot >= LAYER_PNETCDF_VAR);
}

static void decode_map(struct cursor *in, struct log_header *header)
{
    bool is_old = header->release < 341;
    unsigned slots = is_old ? OLD_SLOTS : LOG_SLOTS;

    header->size = is_old ? OLD_SIZE : LOG_HEADER_SIZE;
    cursor_take(in, is_old ? OLD_PADDING : PADDING);

    uint64_t partial = is_old ? cursor_u32(in) : cursor_u64(in);

    decode_extent(in, &header->names);
    for (unsigned slot = 0; slot < slots; slot++) {
        decode_extent(in, &header->modules[id_of_slot(header, slot)]);
        header->partial |= (partial >> slot & 1) << id_of_slot(header, slot);
    }
    for (unsigned slot = 0; slot < slots; slot++)
        header->module_versions[id_of_slot(header, slot)] = cursor_u32(in);
}

static bool is_gzip_or_bzip2(const char *start)
{
    return memcmp(start, "\x1f\x8b\x08", 3) == 0 || memcmp(start, "BZh", 3) == 0;
}

ucs_status_t log_header_decode(struct cursor *in, struct log_header *header)
{
    *header = (struct log_header){0};
    cursor_copy(in, header->version, LOG_VERSION_ROOM);
    if (is_gzip_or_bzip2(header->version)) {
        header->version[0] = '\0';
        return UCS_ERR_UNSUPPORTED;
    }

    uint64_t magic = cursor_u64(in);

    if (magic != MAGIC && __builtin_bswap64(magic) != MAGIC)
        return UCS_ERR_INVALID_PARAM;

    header->release = release_of(header->version);
    if (!header->release)
        return header->version[0] ? UCS_ERR_UNSUPPORTED : UCS_ERR_INVALID_PARAM;

    header->swapped = in->swapped = magic != MAGIC;
    header->compression = cursor_u8(in);
    decode_map(in, header);
    return in->overrun ? UCS_ERR_MESSAGE_TRUNCATED : UCS_OK;
}
