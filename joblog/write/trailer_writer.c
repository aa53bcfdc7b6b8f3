#include "joblog/write/trailer_writer.h"

#include "joblog/darshan/trailer.h"

/* Each tree repeats its classes, which cost about as much as a hundred entries. */
enum { BATCH_ENTRIES = 8192 };

const struct stats_class *trailer_class_after(const struct stats_class *cls, uint32_t skipped,
                                              struct arena *memory)
{
    struct stats_class *rest = arena_allocate(memory, sizeof *rest);
    struct stats_counter *counters =
        arena_allocate(memory, (cls->count - skipped) * sizeof *counters);

    if (!rest || !counters)
        return NULL;

    *rest = *cls;
    rest->counters = counters;
    rest->count -= skipped;
    for (uint32_t i = 0; i < rest->count; i++) {
        counters[i] = cls->counters[skipped + i];

        /* Links are indices. One to a skipped counter is dropped, which loses nothing: readers
         * merge whole rows, by the whole class. */
        if (counters[i].link >= skipped)
            counters[i].link -= skipped;
        else
            counters[i].link = counters[i].span = 0;
    }
    return rest;
}

struct stats_entry *trailer_add_extras(struct trailer_writer *writer, struct stats_entry *parent,
                                       const struct module *module, const char *name,
                                       const uint64_t *extras)
{
    const struct stats_class **known = &writer->extras[module_id(module)];

    if (!*known)
        *known = trailer_class_after(module->cls, module_columns(module), &writer->batch.memory);
    writer->batch.failed |= !*known;
    return stats_tree_add_row(&writer->batch, parent, *known, name, extras);
}

void trailer_flush(struct trailer_writer *writer)
{
    writer->trees.stored.failed |= writer->batch.failed;
    if (writer->batch.root)
        trailer_tree_encode(&writer->batch, &writer->trees.pending);
    region_flush(&writer->trees);
    stats_tree_free(&writer->batch);
    memset(writer->extras, 0, sizeof writer->extras);
}

void trailer_flush_if_full(struct trailer_writer *writer)
{
    if (writer->batch.entries >= BATCH_ENTRIES)
        trailer_flush(writer);
}

static void encode_facts(const char *unprobed, struct buffer *out)
{
    struct stats_tree facts = {0};

    if (stats_tree_add(&facts, stats_tree_root(&facts, ""), &unprobed_class, unprobed))
        trailer_tree_encode(&facts, out);
    else
        out->failed = true;
    stats_tree_free(&facts);
}

void trailer_make_end(const struct trailer_writer *writer, const char *unprobed, struct region *end)
{
    if (unprobed)
        encode_facts(unprobed, &end->pending);
    region_flush(end);

    const struct trailer_footer footer = {
        .length = writer->trees.stored.size + end->stored.size,
        .checksum = region_checksum(end, region_checksum(&writer->trees, 0)),
        .version = TRAILER_VERSION,
    };

    trailer_footer_encode(&footer, &end->stored);
}

void trailer_writer_free(struct trailer_writer *writer)
{
    stats_tree_free(&writer->batch);
    region_free(&writer->trees);
}
