/* The sampled stacks for the flame graph, as three tables of columns: places in the code, frames,
 * which are places with their callers, and samples.
 *
 * A sample has a weight in each measure: the time in its calls, the stall that they caused, and its
 * part of each finding. If not all frames fit, those stay that weigh most in any measure. */
#include "base/clock.h"
#include "cli/report/report.h"

#include <math.h>
#include <stdlib.h>

enum { IN_CALLS, IN_STALL, FIRST_FINDING };

struct measure {
    const struct account *account; /* of a finding */
    double sum;                    /* of all samples' weights */
    double seconds;                /* that those stand for */
};

struct ranked_sample {
    const struct sample *sample;
    double share;
};

struct listing {
    struct buffer measures;
    struct id_table place_rows; /* by a frame's key; this and the next count from 1 */
    struct id_table frame_rows;
    struct columns places;
    struct columns frames;
    struct columns samples;
    bool has_failed;
};

static double weight_of(const struct sample *sample, const struct listing *listing, size_t measure)
{
    if (measure == IN_CALLS)
        return (double)sample->ns / NS_PER_SECOND;
    if (measure == IN_STALL)
        return sample_lost_seconds(sample);
    return finding_weight_of(sample,
                             ((const struct measure *)listing->measures.bytes)[measure].account);
}

static void find_measures(struct listing *listing, const struct analysis *analysis)
{
    size_t index = 0;

    buffer_add(&listing->measures, (struct measure[FIRST_FINDING]){0},
               FIRST_FINDING * sizeof(struct measure));
    BUFFER_EACH (const struct account *, account, &analysis->findings.told)
        buffer_add(&listing->measures, &(struct measure){.account = *account},
                   sizeof(struct measure));

    BUFFER_EACH (struct measure, measure, &listing->measures) {
        BUFFER_EACH (const struct sample, sample, &analysis->sites.samples)
            measure->sum += weight_of(sample, listing, index);
        measure->seconds =
            measure->account ? finding_sited_seconds(measure->account) : measure->sum;
        index++;
    }
}

static int largest_share_first(const void *a, const void *b)
{
    return COMPARE(((const struct ranked_sample *)b)->share,
                   ((const struct ranked_sample *)a)->share);
}

static void rank_samples(struct buffer *ranked, const struct listing *listing,
                         const struct sites *sites)
{
    BUFFER_EACH (const struct sample, sample, &sites->samples) {
        struct ranked_sample item = {sample, 0};
        size_t index = 0;

        BUFFER_EACH (const struct measure, measure, &listing->measures)
            item.share = fmax(item.share, ratio(weight_of(sample, listing, index++), measure->sum));
        if (item.share > 0)
            buffer_add(ranked, &item, sizeof item);
    }
    BUFFER_SORT(struct ranked_sample, ranked, largest_share_first);
}

/* Gives a key the table's next row. */
static uint64_t number_anew(struct listing *listing, struct id_table *rows, uint64_t key)
{
    union id_value *row = id_table_place(rows, key);

    listing->has_failed |= !row;
    return row ? row->number = id_table_count(rows) : 0;
}

static uint64_t place_of(struct listing *listing, const struct frame *frame)
{
    struct columns *places = &listing->places;
    uint64_t row = id_table_get(&listing->place_rows, frame->key).number;

    if (row)
        return row;

    cell_add_text(columns_first(places, "function"), frame->function);
    cell_add_text(columns_next(places, "file"), frame->file);
    buffer_add_unsigned(columns_next(places, "line"), frame->line);
    buffer_add_unsigned(columns_next(places, "ownership"), frame->ownership);
    return number_anew(listing, &listing->place_rows, frame->key);
}

/* Its callers come before it. It is 0 for none. */
static uint64_t row_of(struct listing *listing, const struct frame *frame)
{
    uint64_t row = id_table_get(&listing->frame_rows, (uintptr_t)frame).number;

    if (row || !frame)
        return row;

    uint64_t caller = row_of(listing, frame->caller);

    buffer_add_unsigned(columns_first(&listing->frames, "caller"), caller);
    buffer_add_unsigned(columns_next(&listing->frames, "place"), place_of(listing, frame));
    return number_anew(listing, &listing->frame_rows, (uintptr_t)frame);
}

static void add_sample(struct listing *listing, const struct sample *sample)
{
    struct columns *samples = &listing->samples;
    size_t index = 0;

    buffer_add_unsigned(columns_first(samples, "frame"), row_of(listing, sample->frame));
    buffer_add_unsigned(columns_next(samples, "site"), place_of(listing, sample->frame->site));
    cell_add_text(columns_next(samples, "kind"), sample_word(sample));

    struct buffer *weights = columns_next(samples, "seconds");

    BUFFER_EACH (const struct measure, measure, &listing->measures) {
        double share = ratio(weight_of(sample, listing, index), measure->sum);

        buffer_add_char(weights, index++ ? ',' : '[');
        cell_add_rounded(weights, record_ns_of(share * measure->seconds), -9);
    }
    buffer_add_char(weights, ']');
}

void report_put_stacks(struct report *report, size_t most)
{
    json_object *stacks = json_put_object(report->data, "stacks");
    struct listing listing = {0};
    struct buffer ranked = {0};
    size_t listed = 0;

    find_measures(&listing, &report->analysis);
    rank_samples(&ranked, &listing, &report->analysis.sites);
    BUFFER_EACH (const struct ranked_sample, each, &ranked) {
        if (listed + id_table_count(&listing.frame_rows) >= most)
            break;

        add_sample(&listing, each->sample);
        listed++;
    }

    json_put_count(stacks, "left_out", BUFFER_COUNT(struct ranked_sample, &ranked) - listed);
    columns_put(json_put_object(stacks, "places"), &listing.places);
    columns_put(json_put_object(stacks, "frames"), &listing.frames);
    columns_put(json_put_object(stacks, "samples"), &listing.samples);

    report->row_text.failed |= listing.has_failed || listing.measures.failed || ranked.failed;
    buffer_free(&ranked);
    buffer_free(&listing.measures);
    id_table_free(&listing.place_rows);
    id_table_free(&listing.frame_rows);
}
