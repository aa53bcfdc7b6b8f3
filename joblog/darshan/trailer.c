#include "joblog/darshan/trailer.h"

#include "stats/codec.h"
#include "stats/schema/process.h"

static const char magic[8] = {'I', 'O', 'T', 'R', 'E', 'E', 'T', 'R'};

const struct stats_class unprobed_class = {.name = "unprobed",
                                           .help = "why the command could not be probed",
                                           .flags = STATS_NAMED_BY_TEXT};

void trailer_footer_encode(const struct trailer_footer *footer, struct buffer *out)
{
    buffer_add(out, &footer->length, sizeof footer->length);
    buffer_add(out, &footer->checksum, sizeof footer->checksum);
    buffer_add(out, &footer->version, sizeof footer->version);
    buffer_add(out, magic, sizeof magic);
}

bool trailer_footer_decode(struct cursor *in, struct trailer_footer *footer)
{
    footer->length = cursor_u64(in);
    footer->checksum = cursor_u32(in);
    footer->version = cursor_u32(in);

    const void *found = cursor_take(in, sizeof magic);

    return found && memcmp(found, magic, sizeof magic) == 0;
}

void trailer_tree_encode(const struct stats_tree *tree, struct buffer *out)
{
    size_t start = out->size;
    uint64_t length = 0;

    buffer_add(out, &length, sizeof length);
    stats_encode(tree, out);
    if (out->failed)
        return;

    length = out->size - start - sizeof length;
    memcpy(out->bytes + start, &length, sizeof length);
}

int64_t trailer_process_rank(const struct stats_entry *process)
{
    const struct stats_entry *program = stats_entry_child(process, &process_class);

    return program ? (int64_t)stats_entry_value(program, &process_class, PROCESS_RANK) : -1;
}
