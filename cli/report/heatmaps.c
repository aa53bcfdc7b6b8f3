/* Bytes by time and rank for each layer, from the log's heatmaps or else from its traces. All
 * layers get the same grid, whatever bins their records have. */
#include "cli/report/report.h"
#include "joblog/darshan/tail.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROWS = 512, MOST_BINS = 256, TRACE_BINS = 200, MOST_LAYERS = 8 };
enum { WRITTEN, READ, DIRECTIONS };

/* Longer times are damage, and would squeeze all else into one bin. */
static const double LONGEST_SECONDS = 1e9;

struct grid {
    bool is_measured; /* records are read twice: for the grid's size, and then for its bytes */
    double span;
    double bin_seconds;
    uint64_t ranks;
    uint64_t ranks_per_row;
    size_t rows;
    size_t bins;

    size_t layer_count;
    struct heat_layer {
        const char *name;
        bool is_traced;
        double *cells; /* by direction, row and bin */
    } layers[MOST_LAYERS];
};

/* Some bytes of one rank. */
struct burst {
    struct heat_layer *layer;
    int direction;
    int64_t rank;
    double start;
    double end;
    int64_t bytes;
};

static struct heat_layer *layer_named(struct grid *grid, const char *name, bool is_traced)
{
    for (size_t i = 0; i < grid->layer_count; i++)
        if (strcmp(grid->layers[i].name, name) == 0)
            return grid->layers[i].is_traced == is_traced ? &grid->layers[i] : NULL;

    if (grid->layer_count == MOST_LAYERS || grid->is_measured)
        return NULL;

    grid->layers[grid->layer_count] = (struct heat_layer){name, is_traced, NULL};
    return &grid->layers[grid->layer_count++];
}

/* Shares the bytes among the bins that they overlap. */
static void spread(const struct grid *grid, const struct burst *burst)
{
    const double slack = 1e-6; /* edges that meet may differ in their last bits */
    size_t row = (uint64_t)burst->rank / grid->ranks_per_row;
    double *cells = burst->layer->cells + (burst->direction * grid->rows + row) * grid->bins;
    double from = burst->start / grid->bin_seconds;
    double to = burst->end / grid->bin_seconds;
    size_t first = (size_t)fmin(from + slack, (double)grid->bins - 1);
    size_t last = (size_t)fmin(fmax(to - slack, (double)first), (double)grid->bins - 1);

    for (size_t bin = first; bin <= last; bin++) {
        double left = bin == first ? from : (double)bin;
        double right = bin == last ? to : (double)bin + 1;

        cells[bin] += (double)burst->bytes * (first == last ? 1 : (right - left) / (to - from));
    }
}

static void add_burst(struct grid *grid, const struct burst *burst)
{
    bool is_sound = burst->start >= 0 && burst->end >= burst->start &&
                    burst->end < LONGEST_SECONDS && burst->rank >= 0;

    if (!burst->layer || burst->bytes <= 0 || !is_sound)
        return;

    if (grid->is_measured) {
        if ((uint64_t)burst->rank < grid->ranks)
            spread(grid, burst);
        return;
    }

    grid->span = fmax(grid->span, burst->end);
    if ((uint64_t)burst->rank >= grid->ranks)
        grid->ranks = (uint64_t)burst->rank + 1;
    if (!burst->layer->is_traced)
        grid->bin_seconds = fmax(grid->bin_seconds, burst->end - burst->start);
}

static void add_heatmap(struct grid *grid, const struct record *record, const char *name)
{
    const struct heatmap_tail *map = record->tail;
    const char *colon = name ? strchr(name, ':') : NULL;
    struct burst burst = {layer_named(grid, colon ? colon + 1 : "unknown", false),
                          .rank = record->rank};

    for (int64_t i = 0; i < DIRECTIONS * map->bins; i++) {
        burst.direction = i < map->bins ? WRITTEN : READ;
        burst.start = (double)(i % map->bins) * map->bin_seconds;
        burst.end = burst.start + map->bin_seconds;
        burst.bytes = map->bytes[i];
        add_burst(grid, &burst);
    }
}

static void add_trace(struct grid *grid, const struct record *record, const char *name)
{
    const struct trace_tail *trace = record->tail;
    struct burst burst = {layer_named(grid, name, true), .rank = record->rank};

    for (int64_t i = 0; burst.layer && i < trace->writes + trace->reads; i++) {
        burst.direction = i < trace->writes ? WRITTEN : READ;
        burst.start = trace->segments[i].start;
        burst.end = trace->segments[i].end;
        burst.bytes = trace->segments[i].length;
        add_burst(grid, &burst);
    }
}

static void add_records(struct grid *grid, struct log_reader *log)
{
    struct record record;

    if (log_can_decode_module(log, MODULE_HEATMAP)) {
        for (log_start_module(log, MODULE_HEATMAP); log_next_record(log, &record);)
            add_heatmap(grid, &record, log_name(log, record.id));
        return;
    }

    for (unsigned id = MODULE_DXT_POSIX; id <= MODULE_DXT_MPIIO; id++)
        if (log_can_decode_module(log, id))
            for (log_start_module(log, id); log_next_record(log, &record);)
                add_trace(grid, &record, id == MODULE_DXT_POSIX ? "POSIX" : "MPIIO");
}

/* False when memory runs out. */
static bool lay_out(struct grid *grid, const struct job_info *job)
{
    double run_seconds = job_info_run_seconds(job);

    if (run_seconds < LONGEST_SECONDS)
        grid->span = fmax(grid->span, run_seconds);
    if (job->ranks > 0 && (uint64_t)job->ranks > grid->ranks)
        grid->ranks = (uint64_t)job->ranks;
    if (grid->bin_seconds == 0)
        grid->bin_seconds = fmax(grid->span / TRACE_BINS, 1e-9);
    while (grid->span / grid->bin_seconds > MOST_BINS)
        grid->bin_seconds *= 2;

    grid->bins = (size_t)fmax(ceil(grid->span / grid->bin_seconds - 1e-6), 1);
    grid->ranks_per_row = (grid->ranks - 1) / MOST_ROWS + 1;
    grid->rows = (grid->ranks - 1) / grid->ranks_per_row + 1;
    grid->is_measured = true;

    for (size_t i = 0; i < grid->layer_count; i++) {
        grid->layers[i].cells = calloc(DIRECTIONS * grid->rows * grid->bins, sizeof(double));
        if (!grid->layers[i].cells)
            return false;
    }
    return true;
}

static void add_cells(struct buffer *json, const char *key, const double *cells, size_t count)
{
    json_open_group(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_add_rounded(json, NULL, (uint64_t)fmin(cells[i] + 0.5, 0x1p63));
    buffer_add_char(json, ']');
}

static void add_layer(struct buffer *json, const struct grid *grid, const struct heat_layer *layer)
{
    size_t count = grid->rows * grid->bins;

    json_open_group(json, NULL, '{');
    json_add_line(json, "layer", strcmp(layer->name, "MPIIO") ? layer->name : "MPI-IO");
    json_add_flag(json, "is_traced", layer->is_traced);
    json_add_finite(json, "bin_seconds", grid->bin_seconds);
    json_add_count(json, "bins", grid->bins);
    json_add_count(json, "rows", grid->rows);
    json_add_count(json, "ranks", grid->ranks);
    json_add_count(json, "ranks_per_row", grid->ranks_per_row);
    add_cells(json, "written", layer->cells + WRITTEN * count, count);
    add_cells(json, "read", layer->cells + READ * count, count);
    buffer_add_char(json, '}');
}

void report_add_heatmaps(struct report *report)
{
    struct grid grid = {0};
    struct buffer *json = &report->json;

    add_records(&grid, &report->log);
    json_open_group(json, "heatmaps", '[');

    if (grid.ranks > 0 && !lay_out(&grid, &report->log.job)) {
        json->failed = true;
    } else if (grid.is_measured) {
        add_records(&grid, &report->log);
        for (size_t i = 0; i < grid.layer_count; i++)
            add_layer(json, &grid, &grid.layers[i]);
    }

    buffer_add_char(json, ']');
    for (size_t i = 0; i < grid.layer_count; i++)
        free(grid.layers[i].cells);
}
