/* Each module's totals, file categories, common sizes and mounts, and the totals of ranks. */
#include "base/affix.h"
#include "cli/parse/mounts.h"
#include "cli/report/report.h"
#include "joblog/darshan/accumulator.h"
#include "joblog/darshan/ranks.h"

#include <stdio.h>

enum { COMMON_SIZES = 4 };
enum { WAS_SEEN = 1, WAS_READ = 2, WAS_WRITTEN = 4 };

/* clang-format off */
#define SHARE_COUNTERS(X) \
    X(SHARE_BYTES_READ,    DERIVED, BYTES, SUM, NONE, "bytes read") \
    X(SHARE_BYTES_WRITTEN, DERIVED, BYTES, SUM, NONE, "bytes written") \
    X(SHARE_FILES_READ,    DERIVED, COUNT, SUM, NONE, "files that were read") \
    X(SHARE_FILES_WRITTEN, DERIVED, COUNT, SUM, NONE, "files that were written")
/* clang-format on */

STATS_DECLARE(share_class, SHARE_COUNTERS);
STATS_DEFINE(share_class, SHARE_COUNTERS, "share", STATS_NAMED_BY_TEXT,
             "a mount's part of a layer");

/* One module, while it is read. Functions give false when memory runs out. */
struct layer_sums {
    struct report *report;
    const struct mount_table *mounts;
    struct rank_columns at;
    int size_columns[COMMON_SIZES];
    int count_columns[COMMON_SIZES];

    uint64_t sums[LAYER_MOST_COUNTERS];
    struct accumulator *accumulator; /* NULL if the module has none */
    struct id_table names;           /* WAS_ flags */
    uint64_t name_count;
    struct id_table size_counts;
    struct buffer sizes; /* the keys of that */
    struct stats_tree shares;
};

static bool add_sizes(struct layer_sums *layer, const struct record *record)
{
    for (size_t i = 0; i < COMMON_SIZES; i++) {
        uint64_t size = record_value_or_0(record, layer->size_columns[i]);
        uint64_t count = record_value_or_0(record, layer->count_columns[i]);

        if (count == 0)
            continue;

        union id_value *total = id_table_place(&layer->size_counts, size);
        if (!total)
            return false;

        if (total->number == 0)
            buffer_add(&layer->sizes, &size, sizeof size);
        total->number += count;
    }
    return !layer->sizes.failed;
}

/* Its mount; or a standard stream, which stands for itself. */
static const char *place_of(const struct layer_sums *layer, uint64_t id)
{
    const struct log_reader *log = &layer->report->log;
    const char *name = log_name(log, id);

    if (name && starts_with(name, "<STD"))
        return name;

    const struct job_mount *mount = name ? mount_table_find(layer->mounts, name) : NULL;

    if (name && !mount)
        mount = job_info_mount_of(&log->job, name);
    return mount ? mount->path : "<unknown>";
}

static bool add_name(struct layer_sums *layer, const struct record *record)
{
    unsigned id = module_id(record->module);
    union id_value *flags = id_table_place(&layer->names, record->id);
    uint64_t read = record_value_or_0(record, layer->at.bytes[0]);
    uint64_t written = record_value_or_0(record, layer->at.bytes[1]);

    if (!flags)
        return false;

    uint64_t news =
        ~flags->number & (WAS_SEEN | (read ? WAS_READ : 0) | (written ? WAS_WRITTEN : 0));

    flags->number |= news;
    layer->name_count += news & WAS_SEEN;
    if ((id != LAYER_POSIX && id != LAYER_STDIO && id != LAYER_MPIIO) || (!read && !written))
        return true;

    struct stats_entry *share = stats_tree_find_or_add(&layer->shares, layer->shares.root,
                                                       &share_class, place_of(layer, record->id));
    const uint64_t row[] = {read, written, (news & WAS_READ) != 0, (news & WAS_WRITTEN) != 0};

    if (share)
        stats_merge(&share_class, share->values, row);
    return share != NULL;
}

static bool add_to_rank(const struct layer_sums *layer, const struct record *record)
{
    unsigned id = module_id(record->module);
    uint64_t ns = 0;

    if (record->rank < 0 || !layer->accumulator || id == LAYER_DAOS)
        return true;

    struct rank_totals *totals = report_rank(layer->report, record->rank);
    if (!totals)
        return false;

    for (size_t i = 0; i < COUNT_OF(layer->at.times); i++)
        ns += record_value_or_0(record, layer->at.times[i]);

    if (id == LAYER_MPIIO) {
        totals->mpiio_ns += ns;
    } else {
        totals->ns += ns;
        totals->read += record_value_or_0(record, layer->at.bytes[0]);
        totals->written += record_value_or_0(record, layer->at.bytes[1]);
    }
    return true;
}

static bool add_record(struct layer_sums *layer, const struct record *record)
{
    const struct stats_counter *counters = record->module->cls->counters;

    for (uint32_t i = 0; i < module_columns(record->module); i++)
        if (counters[i].merge == STATS_SUM && record->columns[i].integer)
            layer->sums[i] += record_value(record, i, 0);

    return (!layer->accumulator || accumulator_inject(layer->accumulator, record)) &&
           add_sizes(layer, record) && add_name(layer, record) && add_to_rank(layer, record);
}

static void add_sums(struct buffer *json, const struct module *module, const uint64_t *sums)
{
    json_open_group(json, "counters", '[');
    for (uint32_t i = 0; i < module_columns(module); i++) {
        const struct stats_counter *counter = &module->cls->counters[i];

        if (counter->merge != STATS_SUM)
            continue;

        json_open_group(json, NULL, '{');
        json_add_line(json, "name", counter->name + strlen(module->cls->name) + 1);
        json_add_line(json, "help", counter->help);
        json_add_count(json, "unit", counter->unit);
        json_add_count(json, "value", sums[i]);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
}

static void add_metrics(struct buffer *json, const struct accumulator *accumulator)
{
    struct derived_metrics metrics;
    struct record summary;

    accumulator_emit(accumulator, &metrics, &summary);
    json_add_finite(json, "mib_per_second", metrics.mib_per_second);

    json_open_group(json, "categories", '[');
    for (size_t i = 0; i < FILE_CATEGORIES; i++) {
        json_open_group(json, NULL, '{');
        json_add_number(json, "files", metrics.categories[i].files);
        json_add_number(json, "offset_sum", metrics.categories[i].offset_sum);
        json_add_number(json, "highest_offset", metrics.categories[i].highest_offset);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
}

static void add_common_sizes(struct buffer *json, const struct layer_sums *layer)
{
    const uint64_t *sizes = (const void *)layer->sizes.bytes;
    struct json_list list = {0};

    for (size_t i = 0; i < layer->sizes.size / sizeof *sizes; i++) {
        uint64_t count = id_table_get(&layer->size_counts, sizes[i]).number;
        struct buffer *row = json_list_row(&list, count);

        json_add_count(row, "size", sizes[i]);
        json_add_count(row, "calls", count);
    }
    json_list_add(json, "common_sizes", &list, COMMON_SIZES);
    json_list_free(&list);
}

static void list_shares(struct json_list *list, const struct layer_sums *layer)
{
    STATS_EACH_CHILD (share, layer->shares.root) {
        const uint64_t *values = share->values;
        struct buffer *row =
            json_list_row(list, values[SHARE_BYTES_READ] + values[SHARE_BYTES_WRITTEN]);
        const struct job_mount *mount = mount_table_find(layer->mounts, share->name);

        if (!mount)
            mount = job_info_mount_of(&layer->report->log.job, share->name);

        json_add_line(row, "path", share->name);
        json_add_line(row, "type", mount ? mount->type : "");
        json_add_line(row, "layer", layer->at.module->name);
        json_add_count(row, "read", values[SHARE_BYTES_READ]);
        json_add_count(row, "written", values[SHARE_BYTES_WRITTEN]);
        json_add_count(row, "files_read", values[SHARE_FILES_READ]);
        json_add_count(row, "files_written", values[SHARE_FILES_WRITTEN]);
    }
}

static bool read_layer(struct layer_sums *layer, const struct module *module)
{
    struct log_reader *log = &layer->report->log;
    struct record record;
    char name[32];

    for (int i = 0; i < COMMON_SIZES; i++) {
        snprintf(name, sizeof name, "ACCESS%d_ACCESS", i + 1);
        layer->size_columns[i] = module_find(module, name);
        snprintf(name, sizeof name, "ACCESS%d_COUNT", i + 1);
        layer->count_columns[i] = module_find(module, name);
    }

    if (accumulator_supports(module_id(module))) {
        layer->accumulator = accumulator_create(module, log->job.ranks, true);
        if (!layer->accumulator)
            return false;
    }
    if (!stats_tree_add(&layer->shares, NULL, &share_class, "", 0))
        return false;

    for (log_start_module(log, module_id(module)); log_next_record(log, &record);)
        if (!add_record(layer, &record))
            return false;
    return true;
}

static void add_layer(struct report *report, const struct mount_table *mounts,
                      const struct module *module)
{
    struct layer_sums layer = {.report = report, .mounts = mounts, .at = rank_columns_of(module)};
    struct buffer *json = &report->json;

    if (read_layer(&layer, module)) {
        json_open_group(json, NULL, '{');
        json_add_line(json, "name", module->name);
        json_add_line(json, "help", module->cls->help);
        json_add_count(json, "names", layer.name_count);
        add_sums(json, module, layer.sums);
        add_common_sizes(json, &layer);
        if (layer.accumulator)
            add_metrics(json, layer.accumulator);
        buffer_add_char(json, '}');
        list_shares(&report->lists[LIST_MOUNTS], &layer);
    } else {
        json->failed = true;
    }

    accumulator_destroy(layer.accumulator);
    id_table_free(&layer.names);
    id_table_free(&layer.size_counts);
    buffer_free(&layer.sizes);
    stats_tree_free(&layer.shares);
}

void report_add_layers(struct report *report)
{
    struct mount_table mounts = {0};

    mount_table_read(&mounts, &report->log);
    json_open_group(&report->json, "layers", '[');
    for (unsigned id = 0; id < MODULE_IDS; id++)
        if (log_can_decode_module(&report->log, id) && modules[id].cls && id != LAYER_BGQ)
            add_layer(report, &mounts, &modules[id]);
    buffer_add_char(&report->json, ']');
    mount_table_free(&mounts);
}
