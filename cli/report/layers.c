/* What the page says of each layer beyond the document: its counters' meanings, its files by kind,
 * and its mounts. The system prefixes are here too. */
#include "cli/report/report.h"

#include "base/affix.h"

/* In the page's order. */
enum {
    ALL_FILES,
    ONLY_READ,
    ONLY_WRITTEN,
    READ_AND_WRITTEN,
    OF_ONE_RANK,
    OF_ALL_RANKS,
    OF_SOME_RANKS,
    CATEGORIES
};

struct category {
    uint64_t files;
    uint64_t offset_sum;
    uint64_t highest_offset;
};

/* A mount's part of a layer, or a standard stream's. */
struct share {
    const char *path;
    const char *type;
    uint64_t bytes[DIRECTIONS];
    uint64_t files[DIRECTIONS];
};

static void add_to_category(struct category *category, const struct use *use)
{
    uint64_t offset = use_extent(use) - 1;

    category->files++;
    category->offset_sum += offset;
    category->highest_offset = MAX(category->highest_offset, offset);
}

static void add_to_categories(struct category *categories, const struct use *use)
{
    bool was_read = use->totals[ROLE_BYTES_READ] > 0;
    bool was_written = use->totals[ROLE_BYTES_WRITTEN] > 0;

    add_to_category(&categories[ALL_FILES], use);
    add_to_category(&categories[use->is_shared   ? OF_ALL_RANKS
                                : use->users > 1 ? OF_SOME_RANKS
                                                 : OF_ONE_RANK],
                    use);
    if (was_read || was_written)
        add_to_category(&categories[was_read * ONLY_READ + was_written * ONLY_WRITTEN], use);
}

static void add_to_shares(struct buffer *shares, const struct use *use)
{
    const struct file *file = use->file;
    struct share fresh = {"<unknown>", .type = ""};
    struct share *share = &fresh;

    if (starts_with(file->path, "<STD"))
        fresh.path = file->path;
    else if (file->mount)
        fresh = (struct share){file->mount->path, .type = file->mount->type};

    BUFFER_EACH (struct share, each, shares)
        if (strcmp(each->path, fresh.path) == 0)
            share = each;

    for (enum direction way = 0; way < DIRECTIONS; way++) {
        share->bytes[way] += use->totals[ROLE_BYTES_READ + way];
        share->files[way] += use->totals[ROLE_BYTES_READ + way] > 0;
    }
    if (share == &fresh)
        buffer_add(shares, &fresh, sizeof fresh);
}

static void list_share(struct report *report, const struct share *share, enum layer_id layer)
{
    json_object *row = json_put_object(NULL, NULL);

    json_put_text(row, "path", share->path);
    json_put_text(row, "type", share->type);
    json_put_text(row, "layer", layers[layer].title);
    json_put_count(row, "bytes_read", share->bytes[READING]);
    json_put_count(row, "bytes_written", share->bytes[WRITING]);
    json_put_count(row, "files_read", share->files[READING]);
    json_put_count(row, "files_written", share->files[WRITING]);
    report_add_row(report, LIST_MOUNTS, share->bytes[READING] + share->bytes[WRITING], row);
}

static void add_files(struct report *report, json_object *list, enum layer_id layer)
{
    struct category categories[CATEGORIES] = {0};
    struct buffer shares = {0};

    BUFFER_EACH (struct file *, file, &report->analysis.usage.files) {
        const struct use *use = file_use(*file, layer);

        if (use)
            add_to_categories(categories, use);
        if (use && roles_bytes(use->totals) > 0)
            add_to_shares(&shares, use);
    }

    for (size_t i = 0; i < CATEGORIES; i++) {
        json_object *item = json_put_object(list, NULL);

        json_put_count(item, "files", categories[i].files);
        json_put_count(item, "offset_sum", categories[i].offset_sum);
        json_put_count(item, "highest_offset", categories[i].highest_offset);
    }

    BUFFER_EACH (const struct share, share, &shares)
        list_share(report, share, layer);
    report->row_text.failed |= shares.failed;
    buffer_free(&shares);
}

static void put_layer(struct report *report, json_object *item, enum layer_id layer)
{
    const struct stats_class *cls = layers[layer].cls;
    json_object *counters = json_put_object(item, "counters");
    unsigned height = 0;

    EACH_LAYER (lower)
        height += layer_is_above(layer, lower);

    json_put_count(item, "whole", layer_whole(layer));
    json_put_text(item, "key", cls->name);
    json_put_text(item, "title", layers[layer_whole(layer)].title);
    json_put_text(item, "name", modules[layer].name);
    json_put_text(item, "help", cls->help);
    json_put_count(item, "height", height);
    if (!layer_has_parts(layer_whole(layer)))
        add_files(report, json_put_array(item, "categories"), layer);

    for (const struct stats_counter *counter = cls->counters; counter < cls->counters + cls->count;
         counter++) {
        if (counter->merge != STATS_SUM)
            continue;

        json_object *meaning = json_put_object(counters, counter->name);

        json_put_text(meaning, "help", counter->help);
        json_put_count(meaning, "unit", counter->unit);
    }
}

void report_add_layers(struct report *report)
{
    json_object *list = json_put_array(report->data, "layers");
    json_object *prefixes = json_put_array(report->data, "prefixes");

    EACH_LAYER (layer)
        if (report->analysis.layers[layer].names > 0 && layer != LAYER_BGQ)
            put_layer(report, json_put_object(list, NULL), layer);

    STATS_EACH_CHILD (prefix, report->analysis.system.root) {
        json_object *item = json_put_object(prefixes, NULL);

        json_put_text(item, "path", prefix->name);
        document_put_traffic(item, prefix->values);
    }
}
