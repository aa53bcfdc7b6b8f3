/* Bytes by time and rank for each layer, from the log's heatmaps or else from its traces. All
 * layers get the same grid, whatever bins their records have.
 *
 * A short run has only a few of the log's bins, or part of one. Its grid is finer than they are,
 * and a bin's bytes go to that part of it which lies between the rank's first and last call. */
#include "base/clock.h"
#include "cli/report/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_GRID_ROWS = 512, MOST_BINS = 256, FINE_BINS = 200, MOST_LAYERS = 8 };

/* Longer times are damage, and would squeeze all else into one bin. */
enum { LONGEST_SECONDS = 1000000000 };

static const double short_run_seconds = 0.5;

struct grid {
    const struct report *report;
    bool is_measured; /* timelines are read twice: for the grid's size, and then for its bytes */
    bool is_traced;
    bool is_narrowed;       /* as for a short run */
    uint64_t start_unix_ns; /* of the run, by the rows' clock */
    double log_bin_seconds;
    double latest_start;
    double span;
    double bin_seconds;
    uint64_t ranks;
    uint64_t ranks_per_row;
    size_t rows;
    size_t bins;

    size_t layer_count;
    struct heat_layer {
        char name[32];
        double *cells; /* by direction, row and bin */
    } layers[MOST_LAYERS];
};

/* Heatmaps are named as Darshan names them. */
static struct heat_layer *layer_of(struct grid *grid, const struct job_timeline *timeline)
{
    const char *name = timeline->traced ? layers[timeline->traced].title : timeline->name;

    if (!name)
        name = "unknown";
    else if (strcmp(name, "MPIIO") == 0)
        name = layers[LAYER_MPIIO].title;

    for (size_t i = 0; i < grid->layer_count; i++)
        if (strncmp(grid->layers[i].name, name, sizeof grid->layers->name - 1) == 0)
            return &grid->layers[i];
    if (grid->layer_count == MOST_LAYERS || grid->is_measured)
        return NULL;

    snprintf(grid->layers[grid->layer_count].name, sizeof grid->layers->name, "%s", name);
    return &grid->layers[grid->layer_count++];
}

static double seconds_at(const struct grid *grid, uint64_t unix_ns)
{
    return unix_ns > grid->start_unix_ns ? (double)(unix_ns - grid->start_unix_ns) * 1e-9 : 0;
}

static bool is_drawn(const struct grid *grid, const struct stats_event *event)
{
    return event->bytes > 0 && event->start <= event->end &&
           event->end < grid->start_unix_ns + LONGEST_SECONDS * NS_PER_SECOND;
}

static void measure(struct grid *grid, const struct job_timeline *timeline)
{
    uint64_t latest_start = 0;
    uint64_t latest_end = 0;

    for (size_t i = 0; i < timeline->count; i++) {
        if (is_drawn(grid, &timeline->events[i])) {
            latest_start = MAX(latest_start, timeline->events[i].start);
            latest_end = MAX(latest_end, timeline->events[i].end);
        }
    }
    if (!latest_end)
        return;

    grid->span = fmax(grid->span, seconds_at(grid, latest_end));
    grid->latest_start = fmax(grid->latest_start, seconds_at(grid, latest_start));
    grid->ranks = MAX(grid->ranks, (uint64_t)timeline->rank + 1);
    grid->log_bin_seconds = fmax(grid->log_bin_seconds, (double)timeline->bin_ns / NS_PER_SECOND);
}

/* Shares an event's bytes among the bins of a row that it overlaps. */
static void spread(const struct grid *grid, double *cells, const struct stats_event *event)
{
    const double slack = 1e-6; /* edges that meet may differ in their last bits */
    double end = seconds_at(grid, event->end);
    double from = seconds_at(grid, event->start) / grid->bin_seconds;
    double to = MIN(end, grid->span) / grid->bin_seconds;
    size_t last = to > slack ? MIN((size_t)(to - slack), grid->bins - 1) : 0;
    size_t first = (size_t)MIN(from + slack, (double)grid->bins - 1);

    if (last <= first) {
        cells[first] += (double)event->bytes;
        return;
    }

    for (size_t bin = first; bin <= last; bin++) {
        double left = bin == first ? from : (double)bin;
        double right = bin == last ? to : (double)bin + 1;

        cells[bin] += (double)event->bytes * (right - left) / (to - from);
    }
}

static struct window window_of(const struct grid *grid, const struct heat_layer *layer,
                               int64_t rank)
{
    EACH_LAYER (id)
        if (grid->is_narrowed && strcmp(layers[id].title, layer->name) == 0)
            return uses_window_of(&grid->report->uses, id, rank);
    return (struct window){0};
}

/* The reader ends a last bin with the run, though on a clock that is ahead its calls come later. */
static void narrow(struct stats_event *bin, uint64_t bin_ns, const struct window *window)
{
    uint64_t start = MAX(bin->start, window->first[bin->is_write]);
    uint64_t end = MIN(bin->start + bin_ns, window->last[bin->is_write]);

    if (start <= end) {
        bin->start = start;
        bin->end = end;
    }
}

static void add_bytes(const struct grid *grid, const struct heat_layer *layer,
                      const struct job_timeline *timeline)
{
    struct window window = window_of(grid, layer, timeline->rank);
    size_t row = (uint64_t)timeline->rank / grid->ranks_per_row;

    for (size_t i = 0; i < timeline->count && row < grid->rows; i++) {
        struct stats_event event = timeline->events[i];

        if (grid->is_narrowed)
            narrow(&event, timeline->bin_ns, &window);
        if (is_drawn(grid, &event))
            spread(grid, layer->cells + (event.is_write * grid->rows + row) * grid->bins, &event);
    }
}

static bool add_timeline(void *context, const struct job_timeline *timeline)
{
    struct grid *grid = context;
    const struct heat_layer *layer = layer_of(grid, timeline);

    if (!layer || timeline->rank < 0 || (!timeline->traced && timeline->bin_ns == 0))
        return true;

    if (grid->is_measured)
        add_bytes(grid, layer, timeline);
    else
        measure(grid, timeline);
    return true;
}

static void add_timelines(struct grid *grid, struct job_reader *reader)
{
    if (!grid->is_traced)
        job_read_timelines(reader, MODULE_HEATMAP, add_timeline, grid);
    for (unsigned id = MODULE_DXT_POSIX; grid->is_traced && id <= MODULE_DXT_MPIIO; id++)
        job_read_timelines(reader, id, add_timeline, grid);
}

/* False when memory runs out. */
static bool lay_out(struct grid *grid, const struct job_info *job)
{
    double run_seconds = job_info_run_seconds(job);

    /* A last bin reaches past the end of the run, and Darshan's may begin just after it. */
    if (run_seconds > 0 && run_seconds < LONGEST_SECONDS)
        grid->span = !grid->is_traced && grid->latest_start < run_seconds + grid->log_bin_seconds
                         ? run_seconds
                         : fmax(grid->span, run_seconds);
    if (job->ranks > 0 && (uint64_t)job->ranks > grid->ranks)
        grid->ranks = (uint64_t)job->ranks;

    grid->bin_seconds = grid->is_traced || grid->is_narrowed ? fmax(grid->span / FINE_BINS, 1e-9)
                                                             : grid->log_bin_seconds;
    while (grid->span / grid->bin_seconds > MOST_BINS)
        grid->bin_seconds *= 2;

    grid->bins = (size_t)fmax(ceil(grid->span / grid->bin_seconds - 1e-6), 1);
    grid->ranks_per_row = (grid->ranks - 1) / MOST_GRID_ROWS + 1;
    grid->rows = (grid->ranks - 1) / grid->ranks_per_row + 1;
    grid->is_measured = true;

    for (size_t i = 0; i < grid->layer_count; i++) {
        grid->layers[i].cells = calloc(DIRECTIONS * grid->rows * grid->bins, sizeof(double));
        if (!grid->layers[i].cells)
            return false;
    }
    return true;
}

/* What a cell has of less than a byte goes on to the next that has any, so that none is lost. */
static void put_cells(json_object *map, const char *key, const double *cells, size_t count)
{
    struct buffer column = {0};
    double rest = 0;

    for (size_t i = 0; i < count; i++) {
        double bytes = cells[i] > 0 ? fmax(floor(cells[i] + rest + 0.5), 0) : 0;

        rest += cells[i] - bytes;
        cell_add_rounded(json_column_next(&column), (uint64_t)fmin(bytes, 0x1p63), 0);
    }
    json_put_column(map, key, &column);
}

static void put_layer(json_object *map, const struct grid *grid, const struct heat_layer *layer)
{
    size_t count = grid->rows * grid->bins;

    json_put_text(map, "layer", layer->name);
    json_put_flag(map, "is_traced", grid->is_traced);
    json_put_real(map, "span", grid->span);
    json_put_real(map, "log_bin_seconds", grid->log_bin_seconds);
    json_put_real(map, "bin_seconds", grid->bin_seconds);
    json_put_count(map, "bins", grid->bins);
    json_put_count(map, "rows", grid->rows);
    json_put_count(map, "ranks", grid->ranks);
    json_put_count(map, "ranks_per_row", grid->ranks_per_row);

    put_cells(map, "read", layer->cells, count);
    put_cells(map, "written", layer->cells + count, count);
}

void report_add_heatmaps(struct report *report)
{
    struct job_reader *reader = &report->analysis.reader;
    json_object *maps = json_put_array(report->data, "heatmaps");
    double run_seconds = job_info_run_seconds(&reader->log.job);
    struct grid grid = {report, .is_traced = !log_can_decode_module(&reader->log, MODULE_HEATMAP)};

    grid.is_narrowed = !grid.is_traced && run_seconds > 0 && run_seconds < short_run_seconds;
    grid.start_unix_ns = job_info_start_unix_ns(&reader->log.job);
    if (grid.is_traced || grid.is_narrowed)
        grid.start_unix_ns += record_ns_of(uses_clock_lead(&report->uses, &report->analysis.usage));

    add_timelines(&grid, reader);
    if (grid.ranks > 0 && !lay_out(&grid, &reader->log.job)) {
        log_fail(&reader->log, "no memory for its heatmaps");
    } else if (grid.is_measured) {
        add_timelines(&grid, reader);
        for (size_t i = 0; i < grid.layer_count; i++)
            put_layer(json_put_object(maps, NULL), &grid, &grid.layers[i]);
    }

    for (size_t i = 0; i < grid.layer_count; i++)
        free(grid.layers[i].cells);
}
