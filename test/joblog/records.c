#include "stats/schema/record_id.h"
#include "test/joblog/sample_job.h"

enum { PROCESSES = 40, MOST_FILES = 300, NAMES = 2000, NAME_ROOM = 32 };

struct written {
    const struct module *module;
    int64_t rank;
    char name[NAME_ROOM];
    uint64_t row[LAYER_MOST_COUNTERS];
};

static uint64_t random_value(const struct stats_counter *counter)
{
    const uint64_t day = 86400 * NS_PER_SECOND;

    if (random_below(3) == 0)
        return 0;
    if (counter->unit == STATS_TIME)
        return SAMPLE_START + 1 + random_below(day);
    if (counter->unit == STATS_DURATION)
        return random_below(day);
    return random_next() >> (counter->unit == STATS_ID ? 0 : 1 + random_below(63));
}

static void add_random_file(struct sample_job *job, struct written *file)
{
    file->module = &modules[random_below(3) ? LAYER_POSIX : LAYER_STDIO];
    snprintf(file->name, sizeof file->name, "/data/%u", (unsigned)random_below(NAMES));

    const struct stats_class *cls = file->module->cls;
    uint64_t *row = sample_file(job, cls, file->name);

    for (uint32_t i = 1; i < module_columns(file->module); i++)
        row[i] = random_value(&cls->counters[i]);
    memcpy(file->row, row, cls->count * sizeof *row);
}

static void check_next_record(struct log_reader *log, const struct written *file)
{
    struct record record;

    REQUIRE(log_next_record(log, &record));
    CHECK_NUMBER(record.rank, file->rank);
    CHECK_TEXT(log_name(log, record.id), file->name);
    for (uint32_t i = 0; i < module_columns(file->module); i++)
        CHECK_NUMBER(record_value(&record, i, SAMPLE_START), file->row[i]);
}

static void check_module(struct log_reader *log, unsigned id, const struct written *files,
                         size_t count)
{
    struct record record;

    log_start_module(log, id);
    for (size_t i = 0; i < count; i++)
        if (files[i].module == &modules[id])
            check_next_record(log, &files[i]);

    CU_ASSERT_FALSE(log_next_record(log, &record));
    CHECK_TEXT(log->problem, "");
}

static struct record only_record(struct log_reader *log, unsigned id)
{
    struct record record;
    struct record next;

    log_start_module(log, id);
    REQUIRE(log_next_record(log, &record));
    CU_ASSERT_FALSE(log_next_record(log, &next));
    return record;
}

TEST(random_rows_come_back_as_they_were_written)
{
    static struct written files[PROCESSES * MOST_FILES];
    struct sample_job job;
    struct log_reader log;
    size_t count = 0;

    sample_begin(&job);
    for (int64_t rank = 0; rank < PROCESSES; rank++) {
        sample_process(&job, 100, "app");
        for (uint64_t left = 1 + random_below(MOST_FILES); left > 0; left--) {
            files[count].rank = rank;
            add_random_file(&job, &files[count++]);
        }
    }

    sample_open(&job, &log);
    CHECK_NUMBER(log.job.ranks, PROCESSES);
    check_module(&log, LAYER_STDIO, files, count);
    check_module(&log, LAYER_POSIX, files, count);
    log_close(&log);
}

TEST(records_have_darshans_sizes)
{
    CHECK_NUMBER(record_size(&modules[LAYER_POSIX]), 704);
    CHECK_NUMBER(record_size(&modules[LAYER_STDIO]), 248);
}

TEST(every_class_has_its_integers_first_and_then_its_reals)
{
    for (const struct module *module = modules; module < modules + MODULE_IDS; module++) {
        if (!module->cls)
            continue;

        REQUIRE(module_columns(module) <= module->cls->count);
        CU_ASSERT(module->cls->count <= LAYER_MOST_COUNTERS);
        for (uint32_t i = 0; i < module_columns(module); i++) {
            uint8_t unit = module->cls->counters[i].unit;

            CHECK_NUMBER(unit == STATS_DURATION || unit == STATS_TIME || unit == STATS_REAL,
                         module_column_is_real(module, i));
        }
    }
}

TEST(ids_are_those_that_darshan_gives)
{
    static const struct {
        const char *name;
        uint64_t id;
    } known[] = {
        {"<STDOUT>", UINT64_C(15920181672442173319)},
        {"heatmap:POSIX", UINT64_C(16592106915301738621)},
        {"/tmp/mpi-io-test.tmp.dat", UINT64_C(3413451750298442736)},
        {"/gpfs/mira-fs0/projects/SSSPPg/snyder/tmp/mpi-io-test.tmp.dat",
         UINT64_C(9063791019878933741)},
    };
    struct sample_job job;
    struct log_reader log;

    sample_begin(&job);
    sample_process(&job, 100, "app");
    for (size_t i = 0; i < COUNT_OF(known); i++)
        sample_file(&job, &posix_class, known[i].name);

    sample_open(&job, &log);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        CHECK_TEXT(log_name(&log, known[i].id), known[i].name);
    log_close(&log);
}

TEST(a_name_is_escaped_but_its_id_is_that_of_its_raw_bytes)
{
    const char *raw = "/data/a\tb\n\xff\xc3\xa9";
    struct sample_job job;
    struct log_reader log;

    sample_begin(&job);
    sample_process(&job, 100, "app");
    sample_file(&job, &posix_class, raw);

    sample_open(&job, &log);
    CHECK_TEXT(log_name(&log, record_id(raw, strlen(raw))), "/data/a\\x09b\\x0a\\xff\xc3\xa9");
    log_close(&log);
}

TEST(times_are_seconds_since_the_start_and_only_never_is_zero)
{
    struct sample_job job;
    struct log_reader log;

    sample_begin(&job);
    sample_process(&job, 100, "app");

    uint64_t *row = sample_file(&job, &posix_class, "/data/a");

    row[POSIX_F_OPEN_START_TIMESTAMP] = SAMPLE_START - 5;
    row[POSIX_F_OPEN_END_TIMESTAMP] = SAMPLE_START + 1500000000;
    row[POSIX_F_META_TIME] = 250000000;
    sample_open(&job, &log);

    struct record record = only_record(&log, LAYER_POSIX);

    CU_ASSERT_DOUBLE_EQUAL(record.columns[POSIX_F_OPEN_START_TIMESTAMP].real, 1e-9, 0.5e-9);
    CU_ASSERT_EQUAL(record.columns[POSIX_F_OPEN_END_TIMESTAMP].real, 1.5);
    CU_ASSERT_EQUAL(record.columns[POSIX_F_META_TIME].real, 0.25);
    CU_ASSERT_EQUAL(record.columns[POSIX_F_READ_START_TIMESTAMP].real, 0);
    log_close(&log);
}

TEST(only_counted_files_under_a_mount_become_records)
{
    struct sample_job job;
    struct log_reader log;

    sample_begin(&job);
    sample_process(&job, 100, "idle");
    sample_file(&job, &stdio_class, "/data/untouched")[STDIO_OPENS] = 0;

    struct stats_entry *system = sample_add(&job, job.process.root, &system_class, "");

    sample_add(&job, system, &posix_class, "/usr")->values[POSIX_OPENS] = 9;
    sample_process(&job, 101, "busy");
    sample_file(&job, &posix_class, "/data/a");

    sample_open(&job, &log);
    CHECK_NUMBER(only_record(&log, LAYER_POSIX).rank, 1);
    CU_ASSERT_FALSE(log_has_module(&log, LAYER_STDIO));
    log_close(&log);
}

TEST(rows_of_another_release_are_matched_by_counter_name)
{
    static const struct stats_counter counters[] = {
        {.name = "POSIX_RETIRED", .help = ""},
        {.name = "POSIX_BYTES_READ", .help = "", .unit = STATS_BYTES},
    };
    static const struct stats_class older = {
        .name = "posix", .help = "", .counters = counters, .count = 2};
    struct sample_job job;
    struct log_reader log;

    sample_begin(&job);
    sample_process(&job, 100, "app");
    sample_file(&job, &older, "/data/a")[1] = 4096;
    sample_open(&job, &log);

    struct record record = only_record(&log, LAYER_POSIX);

    CHECK_NUMBER(record.columns[POSIX_BYTES_READ].integer, 4096);
    CHECK_NUMBER(record.columns[POSIX_OPENS].integer, 0);
    log_close(&log);
}

TEST(small_processes_share_streams_and_names)
{
    enum { MANY = 5000 };
    struct sample_job job;
    struct log_reader log;

    sample_begin(&job);
    for (uint64_t pid = 1; pid <= MANY; pid++) {
        sample_process(&job, pid, "cat");
        sample_file(&job, &stdio_class, "/data/a");
    }

    sample_open(&job, &log);
    CU_ASSERT(log.header.names.length < 40);
    CU_ASSERT(log.header.modules[LAYER_STDIO].length < 12 * MANY);
    log_close(&log);
}
