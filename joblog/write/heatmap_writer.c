#include "joblog/write/heatmap_writer.h"

#include "base/clock.h"
#include "joblog/darshan/record.h"
#include "stats/schema/heatmap.h"

/* A process's own bins are finer than the job's, even if its last event runs past the job's end. */
enum { OWN_BINS = 2 * HEATMAP_MOST_BINS };

/* Times count from the job's start, and stop here so that no product of width and bins wraps. */
#define LONGEST_NS (UINT64_C(1) << 60)

/* One heatmap in `held`: a stretch for each of its own bins that has bytes. */
struct held_map {
    uint64_t id;
    int64_t rank;
    uint64_t unplaced[2]; /* bytes without an event, by is_write */
    uint64_t count;
    struct stats_event stretches[];
};

struct grid {
    uint64_t width;
    uint64_t bins;
    uint64_t bytes[2][OWN_BINS]; /* by is_write */
};

static uint64_t since(uint64_t start, uint64_t time)
{
    return time > start ? MIN(time - start, LONGEST_NS) : 0;
}

static void grid_clear(struct grid *grid)
{
    memset(grid->bytes[0], 0, grid->bins * sizeof **grid->bytes);
    memset(grid->bytes[1], 0, grid->bins * sizeof **grid->bytes);
}

static void grid_lay_out(struct grid *grid, uint64_t span, uint64_t most_bins)
{
    grid->width = NS_PER_SECOND / 10;
    while (span > most_bins * grid->width)
        grid->width *= 2;

    grid->bins = span ? (span + grid->width - 1) / grid->width : 1;
    grid_clear(grid);
}

/* Each bin gets what is due by its end less what the earlier ones got, so the shares add up. */
static void grid_spread(struct grid *grid, bool is_write, uint64_t bytes, uint64_t start,
                        uint64_t end)
{
    uint64_t bin = MIN(start / grid->width, grid->bins - 1);
    uint64_t given = 0;

    end = MIN(end, grid->bins * grid->width);
    for (; (bin + 1) * grid->width < end; bin++) {
        uint64_t elapsed = (bin + 1) * grid->width - start;
        uint64_t due = (uint64_t)((__uint128_t)bytes * elapsed / (end - start));

        grid->bytes[is_write][bin] += due - given;
        given = due;
    }
    grid->bytes[is_write][bin] += bytes - given;
}

static uint64_t last_end(const struct stats_entry *heatmap)
{
    uint64_t last = 0;

    STATS_EACH_EVENT (event, heatmap)
        last = MAX(last, event->end);
    return last;
}

static uint64_t hold_stretches(const struct grid *grid, struct stats_event *stretches)
{
    uint64_t count = 0;

    for (unsigned is_write = 0; is_write < 2; is_write++)
        for (uint64_t bin = 0; bin < grid->bins; bin++)
            if (grid->bytes[is_write][bin])
                stretches[count++] =
                    (struct stats_event){bin * grid->width, (bin + 1) * grid->width,
                                         .bytes = grid->bytes[is_write][bin], .is_write = is_write};
    return count;
}

static size_t held_size(uint64_t stretches)
{
    return sizeof(struct held_map) + stretches * sizeof(struct stats_event);
}

bool heatmap_writer_add(struct buffer *held, const struct stats_entry *heatmap, uint64_t id,
                        int64_t rank, uint64_t start_unix_ns)
{
    uint64_t left[] = {stats_entry_value(heatmap, &heatmap_class, HEATMAP_BYTES_READ),
                       stats_entry_value(heatmap, &heatmap_class, HEATMAP_BYTES_WRITTEN)};
    struct grid grid;

    if (!left[0] && !left[1])
        return false;

    /* In a running process the events are read after the counters, and may be ahead of them. */
    grid_lay_out(&grid, since(start_unix_ns, last_end(heatmap)), OWN_BINS);
    STATS_EACH_EVENT (event, heatmap) {
        uint64_t bytes = MIN(event->bytes, left[event->is_write]);

        grid_spread(&grid, event->is_write, bytes, since(start_unix_ns, event->start),
                    since(start_unix_ns, event->end));
        left[event->is_write] -= bytes;
    }

    struct held_map *map = (void *)buffer_reserve(held, held_size(2 * grid.bins));

    if (map) {
        *map = (struct held_map){id, rank, .unplaced = {left[0], left[1]}};
        map->count = hold_stretches(&grid, map->stretches);
        held->size += held_size(map->count);
    }
    return true;
}

static void encode(const struct held_map *map, const struct grid *grid, struct buffer *out)
{
    const struct heatmap_tail tail = {(double)grid->width / NS_PER_SECOND,
                                      .bins = (int64_t)grid->bins};

    record_encode_head(map->id, map->rank, out);
    buffer_add(out, &tail, sizeof tail);
    buffer_add(out, grid->bytes[true], grid->bins * sizeof **grid->bytes);
    buffer_add(out, grid->bytes[false], grid->bins * sizeof **grid->bytes);
}

static uint64_t most_bins_for(int64_t ranks)
{
    uint64_t share = HEATMAP_BUDGET / (uint64_t)(ranks > 1 ? ranks : 1);

    return share < HEATMAP_FEWEST_BINS ? HEATMAP_FEWEST_BINS : MIN(share, HEATMAP_MOST_BINS);
}

void heatmap_writer_flush(struct buffer *held, uint64_t run_ns, int64_t ranks, struct region *out)
{
    struct grid grid;

    run_ns = MIN(run_ns, LONGEST_NS);
    grid_lay_out(&grid, run_ns, most_bins_for(ranks));

    for (size_t at = 0; at < held->size;) {
        const struct held_map *map = (const void *)(held->bytes + at);

        grid_clear(&grid);
        for (const struct stats_event *own = map->stretches; own < map->stretches + map->count;
             own++)
            grid_spread(&grid, own->is_write, own->bytes, own->start, own->end);
        for (unsigned is_write = 0; is_write < 2; is_write++)
            if (map->unplaced[is_write])
                grid_spread(&grid, is_write, map->unplaced[is_write], 0, run_ns);

        encode(map, &grid, &out->pending);
        region_flush_if_full(out);
        at += held_size(map->count);
    }

    out->stored.failed |= held->failed;
    buffer_free(held);
}
