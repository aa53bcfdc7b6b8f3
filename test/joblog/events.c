/* Events become HEATMAP and DXT records. */
#include "joblog/darshan/record.h"
#include "stats/missing.h"
#include "stats/schema/heatmap.h"
#include "test/joblog/sample_job.h"

#define TENTH (NS_PER_SECOND / 10)

static struct sample_job job;
static struct log_reader reader = {.fd = -1};
static struct record record;

/* A process with a file, whose entry it gives. */
static struct stats_entry *begin_process(void)
{
    sample_process(&job, 1, "app");
    sample_file(&job, &posix_class, "/data");
    return job.mount->last_child;
}

static struct stats_entry *begin_heatmap(void)
{
    begin_process();
    return sample_add(&job, job.process.root, &heatmap_class, "POSIX");
}

/* Times count from the job's start. */
static void add_heat(struct stats_entry *map, bool is_write, uint64_t bytes, uint64_t start,
                     uint64_t end)
{
    struct stats_events *run = stats_entry_add_events(&job.process, map, 1);

    REQUIRE(run);
    run->items[0] =
        (struct stats_event){SAMPLE_START + start, SAMPLE_START + end, 0, bytes, is_write};
    map->values[is_write ? HEATMAP_BYTES_WRITTEN : HEATMAP_BYTES_READ] += bytes;
}

static const void *first_tail(unsigned module)
{
    log_close(&reader);
    sample_open(&job, &reader);
    log_start_module(&reader, module);
    REQUIRE(log_next_record(&reader, &record));
    return record.tail;
}

TEST(bytes_are_spread_in_proportion_to_time)
{
    sample_begin(&job);

    struct stats_entry *entry = begin_heatmap();

    add_heat(entry, true, 400, TENTH / 2, 5 * TENTH / 2);
    add_heat(entry, false, 7, 30 * TENTH, 30 * TENTH);
    add_heat(entry, false, 9, 150 * TENTH, 151 * TENTH);

    const struct heatmap_tail *map = first_tail(MODULE_HEATMAP);

    CU_ASSERT_EQUAL(record.id, UINT64_C(16592106915301738621));
    CHECK_TEXT(log_name(&reader, record.id), "heatmap:POSIX");
    REQUIRE(map->bins == 100 && map->bin_seconds == 0.1);
    CHECK_NUMBER(map->bytes[0], 100);
    CHECK_NUMBER(map->bytes[1], 200);
    CHECK_NUMBER(map->bytes[2], 100);
    CHECK_NUMBER(map->bytes[100 + 30], 7);
    CHECK_NUMBER(map->bytes[100 + 99], 9);
}

TEST(bytes_without_events_are_spread_over_the_job_and_no_bytes_make_no_record)
{
    sample_begin(&job);
    begin_heatmap();
    begin_heatmap()->values[HEATMAP_BYTES_WRITTEN] = 300;

    const struct heatmap_tail *map = first_tail(MODULE_HEATMAP);

    CHECK_NUMBER(record.rank, 1);
    for (int bin = 0; bin < 100; bin++)
        CHECK_NUMBER(map->bytes[bin], 3);
    CU_ASSERT_FALSE(log_next_record(&reader, &record));
}

TEST(any_events_give_equal_bins_that_add_up_to_the_counters)
{
    enum { RANKS = 5 };

    for (int round = 0; round < 40; round++) {
        uint64_t run = random_below(UINT64_C(1) << (20 + random_below(32)));
        uint64_t want[RANKS][2] = {0};

        sample_begin(&job);
        job.facts.end_unix_ns = SAMPLE_START + run;
        for (int rank = 0; rank < RANKS; rank++) {
            struct stats_entry *entry = begin_heatmap();

            /* Some begin before the job, end after it, or end before they begin. */
            for (int i = 0; i < 50; i++)
                add_heat(entry, random_below(2), 1 + random_below(UINT64_C(1) << 50),
                         random_below(2 * run + 1) - run / 2, random_below(2 * run + 1));
            memcpy(want[rank], entry->values, sizeof *want);
        }

        const struct heatmap_tail first = *(const struct heatmap_tail *)first_tail(MODULE_HEATMAP);

        CU_ASSERT(first.bins <= 200 && (first.bins > 100 || first.bin_seconds == 0.1));
        CU_ASSERT((double)first.bins * first.bin_seconds >= (double)run / 1e9);
        for (int rank = 0; rank < RANKS; rank++, log_next_record(&reader, &record)) {
            const struct heatmap_tail *map = record.tail;
            int64_t sums[2] = {0};

            REQUIRE(record.rank == rank && map->bins == first.bins);
            for (int64_t bin = 0; bin < 2 * map->bins; bin++)
                sums[bin < map->bins] += map->bytes[bin];
            CHECK_NUMBER(sums[0], want[rank][HEATMAP_BYTES_READ]);
            CHECK_NUMBER(sums[1], want[rank][HEATMAP_BYTES_WRITTEN]);
        }
    }
}

TEST(job_of_very_many_ranks_has_few_bins)
{
    sample_begin(&job);
    add_heat(begin_heatmap(), true, 1, 0, 1);
    REQUIRE(job_writer_add_rank(job.writer, job.process.root, 0, 100000) == UCS_OK);
    stats_tree_free(&job.process);

    const struct heatmap_tail *map = first_tail(MODULE_HEATMAP);

    CHECK_NUMBER(map->bins, 13);
    CU_ASSERT_EQUAL(map->bin_seconds, 0.8);
}

TEST(runs_in_any_order_give_one_trace_in_time_order_with_writes_first)
{
    enum { RUNS = 30, CALLS = 700 };
    static bool is_seen[RUNS * CALLS];
    int64_t writes = 0;

    sample_begin(&job);

    struct stats_entry *file = begin_process();

    for (int64_t number = 0; number < RUNS * CALLS;) {
        struct stats_events *run = stats_entry_add_events(&job.process, file, CALLS);
        uint64_t now = SAMPLE_START + NS_PER_SECOND + random_below(100000);

        REQUIRE(run && stats_entry_add_events(&job.process, file, 0));
        for (int i = 0; i < CALLS; i++, number++) {
            now += random_below(100) - 5;
            run->items[i] = (struct stats_event){now, now + 50, number, 1, random_below(2)};
            run->items[i].bytes += run->items[i].is_write;
            writes += run->items[i].is_write;
        }
    }

    const struct trace_tail *trace = first_tail(MODULE_DXT_POSIX);

    CHECK_TEXT(trace->host, "host");
    CU_ASSERT_FALSE(log_module_is_partial(&reader, MODULE_DXT_POSIX));
    REQUIRE(trace->writes == writes && trace->reads == RUNS * CALLS - writes);
    for (int64_t i = 0; i < RUNS * CALLS; i++) {
        const struct trace_segment *segment = &trace->segments[i];

        REQUIRE(segment->length == 1 + (i < writes) && !is_seen[segment->offset]);
        REQUIRE(i == 0 || i == writes || segment->start >= segment[-1].start);
        is_seen[segment->offset] = true;
    }
}

TEST(untraced_calls_mark_only_the_traces_of_layers_in_use)
{
    sample_begin(&job);
    begin_process();
    sample_add(&job, job.process.root, &stats_missing_class, "")->values[MISSING_TRACED_CALLS] = 5;
    first_tail(LAYER_POSIX);

    CHECK_NUMBER(reader.header.partial, 1 << MODULE_DXT_POSIX);
    CHECK_TEXT(job_info_value(&reader.job, "untraced_calls"), "5");
}
