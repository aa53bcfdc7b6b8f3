#include "transport/decode.h"

static bool starts_like(struct cursor in, const char *start, size_t size)
{
    return in.left > 0 && memcmp(in.next, start, MIN(in.left, size)) == 0;
}

/* HOST:PID: */
static bool starts_like_text(struct cursor in)
{
    uint8_t next = cursor_u8(&in);
    size_t digits = 0;

    while (next > ' ' && next != ':')
        next = cursor_u8(&in);
    if (next != ':')
        return false;

    while ((next = cursor_u8(&in)) >= '0' && next <= '9')
        digits++;
    return digits > 0 && next == ':';
}

bool dump_recognize(struct cursor in, enum encoding *encoding)
{
    if (starts_like(in, BINARY_MAGIC, BINARY_MAGIC_SIZE))
        *encoding = ENCODING_BINARY;
    else if (starts_like(in, "\1\0\0\0", 4) || starts_like(in, "\0\0\0\1", 4))
        *encoding = ENCODING_UCX;
    else if (starts_like(in, "{", 1))
        *encoding = ENCODING_JSON;
    else if (starts_like_text(in))
        *encoding = ENCODING_TEXT;
    else
        return false;
    return true;
}

static ucs_status_t decode(struct cursor *in, struct stats_tree *tree, const char **cause)
{
    enum encoding encoding;

    if (!dump_recognize(*in, &encoding)) {
        *cause = "these bytes are not a dump";
        return in->left > 0 ? UCS_ERR_INVALID_PARAM : UCS_ERR_MESSAGE_TRUNCATED;
    }

    switch (encoding) {
    case ENCODING_BINARY:
        return binary_decode(in, tree, cause);
    case ENCODING_UCX:
        return ucx_decode(in, tree, cause);
    case ENCODING_JSON:
        return json_decode(in, tree, cause);
    default:
        *cause = "a text dump can't be read back; end the destination with :bin or :json";
        return UCS_ERR_UNSUPPORTED;
    }
}

ucs_status_t dump_decode(struct cursor *in, struct stats_tree *tree, const char **cause)
{
    *cause = "its tree is corrupt";

    ucs_status_t status = decode(in, tree, cause);

    if (status == UCS_ERR_MESSAGE_TRUNCATED) {
        cursor_take(in, in->left);
        *cause = "it stops short: truncated copy?";
    } else if (status == UCS_ERR_EXCEEDS_LIMIT) {
        *cause = "its tree is over 256 nodes deep";
    } else if (status == UCS_ERR_NO_MEMORY) {
        *cause = "no memory for its tree";
    }
    return status;
}

bool dump_is_deeper_than(const struct stats_entry *root, unsigned levels)
{
    STATS_EACH_CHILD (child, root)
        if (levels == 1 || dump_is_deeper_than(child, levels - 1))
            return true;
    return false;
}
