/* The rules' thresholds and seconds, on made-up jobs of ten seconds. */
#include "stats/histogram.h"
#include "stats/schema/hdf5.h"
#include "stats/schema/lustre.h"
#include "stats/schema/mpiio.h"
#include "test/analysis/sample_document.h"

#include <math.h>

#define MIB (UINT64_C(1) << 20)

static struct sample_job job;

static uint64_t ns(double seconds)
{
    return (uint64_t)llround(seconds * 1e9);
}

static void begin(void)
{
    sample_begin(&job);
    sample_process(&job, 1, "app");
}

static void live(double start, double end)
{
    job.program->values[PROCESS_START] = SAMPLE_START + ns(start);
    job.program->values[PROCESS_END] = SAMPLE_START + ns(end);
}

/* Gives the first finding's rule, or "". */
static const char *judge(void)
{
    double seconds = 0;

    make_document(&job, NULL);
    JSON_EACH (finding, member("/findings"))
        seconds += json_get_real(finding, "seconds");
    CU_ASSERT(seconds <= REAL("/io_time") + 1e-6 && REAL("/io_time") <= 10);
    return seconds > 0 ? TEXT("/findings/0/rule") : "";
}

/* Writes in order, each byte once. */
static uint64_t *add_writes(const char *name, uint64_t calls, uint64_t size, double seconds)
{
    uint64_t *row = sample_file(&job, &posix_class, name);

    row[POSIX_WRITES] = row[POSIX_SEQ_WRITES] = calls;
    row[POSIX_SIZE_WRITE_0_100 + size_bin(size)] = calls;
    row[POSIX_BYTES_WRITTEN] = calls * size;
    row[POSIX_MAX_BYTE_WRITTEN] = calls * size - 1;
    row[POSIX_F_WRITE_TIME] = ns(seconds);
    return row;
}

static uint64_t *add_passes(const char *name, uint64_t passes, double seconds)
{
    uint64_t *row = sample_file(&job, &posix_class, name);

    row[POSIX_READS] = row[POSIX_SEQ_READS] = row[POSIX_SIZE_READ_100K_1M] = 100 * passes;
    row[POSIX_BYTES_READ] = 100 * MIB * passes;
    row[POSIX_MAX_BYTE_READ] = 100 * MIB - 1;
    row[POSIX_F_READ_TIME] = ns(seconds);
    return row;
}

static uint64_t *add_calls(enum call_kind kind, uint64_t calls, double seconds)
{
    if (!job.mount)
        sample_mount(&job, "/", "ext4");

    uint64_t *row = sample_add(&job, job.mount, &directory_class, "/data")->values;

    row[directory_calls_of(kind)] = calls;
    row[directory_calls_of(kind) + 1] = row[DIRECTORY_UNRECORDED_TIME] = ns(seconds);
    return row;
}

static void add_mpi_writes(uint32_t counter, uint64_t calls, uint64_t size, double seconds)
{
    uint64_t *row = sample_file(&job, &mpiio_class, "/data/a");

    row[counter] = calls;
    row[MPIIO_BYTES_WRITTEN] = calls * size;
    row[MPIIO_F_WRITE_TIME] = ns(seconds);
}

TEST(io_under_a_twentieth_of_the_run_is_not_the_problem)
{
    begin();
    add_writes("/data/a", 100000, 1, 0.49);
    CHECK_TEXT(judge(), "");
    CHECK_TEXT(TEXT("/verdict"),
               "File I/O isn't the problem: it took 490 ms, 4.9% of the 10.0 s run.");

    begin();
    add_writes("/data/a", 100000, 1, 0.51);
    CHECK_TEXT(judge(), "small-writes");
    CHECK_SECONDS(REAL("/findings/0/seconds"), 0.51);
    CHECK_TEXT(TEXT("/findings/0/places/0/path"), "/data/a");
}

TEST(a_pattern_that_costs_little_is_not_told)
{
    begin();
    add_writes("/data/large", 1000, MIB, 8);
    add_writes("/data/small", 100000, 1, 0.3);
    CHECK_TEXT(judge(), "");
    CU_ASSERT_PTR_NOT_NULL(strstr(TEXT("/verdict"), "no wasteful pattern"));
}

TEST(a_small_part_of_the_time_is_not_called_the_main_cause)
{
    begin();
    add_writes("/data/large", 1000, MIB, 8);
    add_writes("/data/small", 100000, 1, 0.8);
    CHECK_TEXT(judge(), "");

    begin();
    add_writes("/data/large", 1000, MIB, 8);
    add_writes("/data/small", 100000, 1, 1);
    CHECK_TEXT(judge(), "small-writes");
    CU_ASSERT_PTR_NOT_NULL(strstr(TEXT("/verdict"), "; one cause is writing in small pieces."));
}

TEST(a_few_calls_are_no_pattern_unless_they_are_long)
{
    begin();
    add_calls(CALL_LOCK, 3, 0.9);
    CHECK_TEXT(judge(), "");

    begin();
    add_calls(CALL_LOCK, 3, 1.1);
    CHECK_TEXT(judge(), "file-locks");
}

TEST(what_is_small_depends_on_the_file_system)
{
    begin();
    add_writes("/data/a", 10000, 64 << 10, 5);
    CHECK_TEXT(judge(), "");

    static const struct {
        const char *type;
        const char *rule;
    } mounts[] = {{"lustre", "small-writes"}, {"nfs4", "small-writes"},
                  {"fuse", "small-writes"},   {"fuse.sshfs", "small-writes"},
                  {"gfs2", "small-writes"},   {"fuseblk", ""}};

    for (size_t i = 0; i < COUNT_OF(mounts); i++) {
        begin();
        sample_mount(&job, "/data", mounts[i].type);
        add_writes("/data/a", 10000, 64 << 10, 5);
        CHECK_TEXT(judge(), mounts[i].rule);
    }
}

TEST(a_mount_holds_only_whole_components_of_a_path)
{
    begin();
    sample_mount(&job, "/data", "lustre");
    sample_mount(&job, "/", "ext4");
    add_writes("/database/a", 10000, 64 << 10, 5);
    CHECK_TEXT(judge(), "");

    begin();
    sample_mount(&job, "/my data", "lustre");
    add_writes("/my data/a", 10000, 64 << 10, 5);
    CHECK_TEXT(judge(), "small-writes");
}

TEST(where_calls_are_small_and_repeated_the_better_cure_gets_its_whole_share)
{
    for (uint64_t size = 2 << 10; size <= 7 << 10; size += 5 << 10) {
        begin();

        uint64_t *row = add_writes("/data/a", 10000, size, 8);
        double small = 1 / (1 + (double)size / (32 << 10));
        double repeated = 0.9;

        row[POSIX_MAX_BYTE_WRITTEN] = 1000 * size - 1;
        CHECK_TEXT(judge(), small > repeated ? "small-writes" : "rewriting");
        CHECK_SECONDS(REAL("/findings/0/seconds"), 8 * fmax(small, repeated));
        CHECK_SECONDS(REAL("/findings/1/seconds"),
                      8 * (1 - fmax(small, repeated)) * fmin(small, repeated));
    }
}

TEST(processes_side_by_side_count_once_and_those_in_turn_add_up)
{
    for (int in_turn = 0; in_turn <= 1; in_turn++) {
        sample_begin(&job);
        for (int i = 0; i < 4; i++) {
            sample_process(&job, 1 + (uint64_t)i, "app");
            live(in_turn * 2 * i, in_turn * 2 * i + 2);
            add_calls(CALL_LISTING, 100, 1);
        }
        CHECK_TEXT(judge(), "directory-listing");
        CHECK_SECONDS(REAL("/findings/0/seconds"), in_turn ? 4 : 1);
    }
}

TEST(one_slow_rank_outweighs_what_many_lose_at_once)
{
    begin();
    add_writes("/data/a", 100000, 1, 9);
    for (uint64_t pid = 2; pid <= 20; pid++) {
        sample_process(&job, pid, "app");
        add_calls(CALL_LISTING, 100, 1);
    }
    CHECK_TEXT(judge(), "small-writes");
    CHECK_SECONDS(REAL("/io_time"), 9);
}

TEST(threads_cannot_lose_more_than_the_run)
{
    begin();
    add_calls(CALL_LISTING, 100, 30);
    CHECK_TEXT(judge(), "directory-listing");
    CHECK_SECONDS(REAL("/findings/0/seconds"), 10);
}

TEST(frequent_syncs_take_their_own_time_and_one_sync_is_fine)
{
    for (uint64_t syncs = 1; syncs <= 1000; syncs += 999) {
        begin();
        add_writes("/data/a", 1000, 100, 6)[POSIX_FSYNCS] = syncs;
        add_calls(CALL_SYNC, syncs, 5.9)[DIRECTORY_UNRECORDED_TIME] = 0;
        CHECK_TEXT(judge(), syncs == 1 ? "" : "frequent-sync");
    }
    CHECK_SECONDS(REAL("/findings/0/seconds"), 5.9);
}

TEST(small_writes_that_reopening_forces_are_charged_to_it)
{
    begin();

    uint64_t *row = add_writes("/data/log", 10000, 10, 3);

    row[POSIX_OPENS] = 10000;
    row[POSIX_F_META_TIME] = ns(1);
    CHECK_TEXT(judge(), "reopening");
    CHECK_NUMBER(json_length(member("/findings")), 1);
    CHECK_SECONDS(REAL("/findings/0/seconds"), 4);
}

TEST(many_small_files_are_a_hundred_and_their_directory_is_named)
{
    for (int files = 99; files <= 100; files++) {
        begin();
        for (int i = 0; i < files; i++) {
            char name[32];

            snprintf(name, sizeof name, "/data/%d", i);
            add_writes(name, 1, 100, 0.004)[POSIX_F_META_TIME] = ns(0.004);
        }
        CHECK_TEXT(judge(), files == 99 ? "" : "many-small-files");
    }
    CHECK_TEXT(TEXT("/findings/0/places/0/path"), "/data");
}

TEST(rereading_costs_all_passes_but_one)
{
    begin();
    add_passes("/data/a", 20, 8);
    CHECK_TEXT(judge(), "rereading");
    CHECK_SECONDS(REAL("/findings/0/seconds"), 7.6);

    begin();
    add_passes("/data/a", 2, 8);
    CHECK_TEXT(judge(), "");
}

TEST(ranks_that_each_read_a_file_once_do_not_reread_it)
{
    sample_begin(&job);
    for (uint64_t pid = 1; pid <= 8; pid++) {
        sample_process(&job, pid, "app");
        add_passes("/data/a", 1, 5);
    }
    CHECK_TEXT(judge(), "");
}

TEST(a_straggler_costs_what_even_shares_would_save)
{
    for (uint64_t most = 150; most <= 500; most += 350) {
        sample_begin(&job);
        for (uint64_t pid = 1; pid <= 4; pid++) {
            char name[] = {'/', (char)('a' + pid), '\0'};
            uint64_t calls = pid == 4 ? most : 100;

            sample_process(&job, pid, "app");
            add_writes(name, calls, MIB, (double)calls / 100);
        }
        CHECK_TEXT(judge(), most == 150 ? "" : "stragglers");
    }
    CHECK_SECONDS(REAL("/findings/0/seconds"), 3);
    CU_ASSERT_PTR_NOT_NULL(strstr(TEXT("/findings/0/evidence"), "Process 4, the slowest of 4,"));
}

TEST(an_aggregator_is_no_straggler_and_only_the_time_above_posix_is_overhead)
{
    for (int posix_seconds = 8; posix_seconds >= 2; posix_seconds -= 6) {
        sample_begin(&job);
        for (uint64_t pid = 1; pid <= 4; pid++) {
            sample_process(&job, pid, "app");
            add_mpi_writes(MPIIO_COLL_WRITES, 100, MIB, 8);
            if (pid == 1)
                add_writes("/data/a", 400, MIB, posix_seconds);
        }
        CHECK_TEXT(judge(), posix_seconds == 8 ? "" : "mpiio-overhead");
        CHECK_SECONDS(REAL("/io_time"), 8);
    }
    CHECK_SECONDS(REAL("/findings/0/seconds"), 6);
}

TEST(small_independent_calls_take_what_mpi_io_adds_to_them)
{
    sample_begin(&job);
    for (uint64_t pid = 1; pid <= 2; pid++) {
        sample_process(&job, pid, "app");
        add_mpi_writes(MPIIO_INDEP_WRITES, 10000, 1, 5);
        add_writes("/data/a", 10000, 1, 2);
    }
    CHECK_TEXT(judge(), "small-independent-calls");
    CHECK_SECONDS(REAL("/findings/0/seconds"), 5);
}

TEST(time_in_hdf5_is_less_that_of_the_layers_beneath)
{
    begin();
    add_writes("/data/a", 100, MIB, 2);
    sample_file(&job, &h5f_class, "/data/a")[H5F_F_META_TIME] = ns(7);
    CHECK_TEXT(judge(), "hdf5-overhead");
    CHECK_SECONDS(REAL("/findings/0/seconds"), 5);
}

TEST(misalignment_matters_only_where_ranks_share_a_remote_file)
{
    for (uint64_t ranks = 1; ranks <= 2; ranks++) {
        sample_begin(&job);
        for (uint64_t pid = 1; pid <= ranks; pid++) {
            sample_process(&job, pid, "app");
            sample_mount(&job, "/data", "gpfs");

            uint64_t *row = add_writes("/data/a", 1000, MIB, 6);

            row[POSIX_FILE_NOT_ALIGNED] = 1000;
            row[POSIX_FILE_ALIGNMENT] = MIB;
        }
        CHECK_TEXT(judge(), ranks == 1 ? "" : "misaligned-writes");
    }
}

TEST(slow_small_writes_are_synchronous_only_if_most_of_them_are_slow)
{
    for (uint64_t median_ns = 1000; median_ns <= 500000; median_ns *= 500) {
        begin();
        add_writes("/data/a", 10000, 100, 5);

        struct stats_entry *list = sample_add(&job, job.mount, &latencies_class, "/");
        uint64_t *bins = sample_add(&job, list, &latency_class, "write")->values;

        bins[histogram_bin(median_ns)] = 10000;
        bins[LATENCY_MAX] = ns(1);
        CHECK_TEXT(judge(), median_ns == 1000 ? "small-writes" : "synchronous-writes");
    }
}

TEST(a_languages_own_buffer_is_not_small)
{
    begin();
    add_writes("/data/a", 100000, 8192, 1);
    CHECK_TEXT(judge(), "");
}

TEST(the_files_of_mpi_itself_are_not_start_up)
{
    static const char *const prefixes[] = {"<MPI>", "/dev", "/usr"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        begin();

        struct stats_entry *system = sample_add(&job, job.process.root, &system_class, "");
        uint64_t *row = sample_add(&job, system, &posix_class, prefixes[i])->values;

        row[POSIX_OPENS] = 5000;
        row[POSIX_F_META_TIME] = ns(3);
        CHECK_TEXT(judge(), i == 2 ? "start-up" : "");
    }
}

static uint64_t *add_small_reads(uint64_t forward, uint64_t consecutive)
{
    uint64_t *row = sample_file(&job, &posix_class, "/data/a");

    row[POSIX_READS] = row[POSIX_SIZE_READ_100_1K] = 10000;
    row[POSIX_BYTES_READ] = 10000 * 200;
    row[POSIX_MAX_BYTE_READ] = 100 * MIB;
    row[POSIX_SEQ_READS] = forward;
    row[POSIX_CONSEC_READS] = consecutive;
    row[POSIX_F_READ_TIME] = ns(5);
    return row;
}

TEST(random_order_takes_both_far_jumps_back_and_skips_ahead)
{
    begin();
    add_small_reads(5000, 0);
    CHECK_TEXT(judge(), "random-access");

    begin();
    add_small_reads(5000, 5000);
    CHECK_TEXT(judge(), "small-reads");

    begin();
    add_small_reads(5000, 0)[POSIX_STEP_BACK_READS] = 4000;
    CHECK_TEXT(judge(), "small-reads");
}

TEST(a_copy_of_a_descriptor_before_each_write_is_no_open)
{
    begin();

    uint64_t *row = add_writes("/data/a", 100000, 7, 5);

    row[POSIX_OPENS] += row[POSIX_FILENOS] = 100000;
    row[POSIX_F_META_TIME] = ns(0.1);
    CHECK_TEXT(judge(), "small-writes");
    CHECK_NUMBER(json_length(member("/findings")), 1);
}

TEST(a_seek_is_needless_unless_a_call_went_elsewhere)
{
    for (uint64_t consecutive = 0; consecutive <= 10000; consecutive += 10000) {
        begin();

        uint64_t *row = add_writes("/data/a", 10000, MIB, 1);

        row[POSIX_CONSEC_WRITES] = consecutive;
        row[POSIX_SEEKS] = 10000;
        row[POSIX_F_META_TIME] = ns(4);
        CHECK_TEXT(judge(), consecutive ? "needless-seeks" : "");
    }
    CHECK_SECONDS(REAL("/findings/0/seconds"), 4);
}

TEST(a_queue_is_shallow_below_four_requests)
{
    for (uint64_t depth = 3; depth <= 4; depth++) {
        begin();

        uint64_t *row = add_small_reads(5000, 0);

        row[POSIX_RING_REQUESTS] = 10000;
        row[POSIX_RING_DEPTH_SUM] = depth * 10000;
        CHECK_TEXT(judge(), depth < 4 ? "shallow-queue" : "random-access");
    }
}

TEST(a_late_rank_is_named_and_is_no_overhead)
{
    begin();
    for (uint64_t rank = 0; rank < 3; rank++) {
        if (rank > 0)
            sample_process(&job, 1 + rank, "app");
        add_writes("/data/a", 1000, MIB, 0.1);
        add_mpi_writes(MPIIO_COLL_WRITES, 1000, MIB, rank == 1 ? 0.2 : 8);
    }

    CHECK_TEXT(judge(), "");
    CHECK_SECONDS(REAL("/late_rank_time"), 7.8);
    CU_ASSERT_PTR_NOT_NULL(strstr(TEXT("/verdict"), "for rank 1, which came late"));
}

TEST(collective_calls_that_were_cut_up_are_not_independent)
{
    begin();
    for (uint64_t rank = 0; rank < 2; rank++) {
        if (rank > 0)
            sample_process(&job, 1 + rank, "app");
        add_writes("/data/a", 20000, 64, 5);
        add_mpi_writes(MPIIO_COLL_WRITES, 1, UINT64_C(20000) * 64, 5.1);
        job.mount->last_child->values[MPIIO_INDEP_WRITES] = 5;
    }

    CHECK_TEXT(judge(), "small-writes");
    CU_ASSERT_PTR_NOT_NULL(strstr(TEXT("/findings/0/evidence"), "out of 2 collective calls"));
    CU_ASSERT_PTR_NOT_NULL(strstr(TEXT("/findings/0/advice"), "fcoll"));
}

/* Twelve files on six targets, of which those on one take longer. */
static const char *judge_targets(double seconds, bool slows_all_of_its_files)
{
    begin();
    for (unsigned file = 0; file < 12; file++) {
        bool is_slow = file == 5 || (file == 11 && slows_all_of_its_files);
        char name[32];

        snprintf(name, sizeof name, "/data/%u", file);
        add_writes(name, 100, MIB, is_slow ? seconds : 0.1);
        snprintf(name, sizeof name, "1::%u", 20 + file % 6);

        uint64_t *layout =
            sample_add(&job, job.mount->last_child, &lustre_comp_class, name)->values;

        layout[LUSTRE_COMP_STRIPE_COUNT] = 1;
        layout[LUSTRE_COMP_EXT_END] = UINT64_MAX;
    }
    return judge();
}

TEST(a_target_is_slow_if_all_of_its_files_take_four_times_as_long)
{
    CHECK_TEXT(judge_targets(0.39, true), "");
    CHECK_TEXT(judge_targets(3, false), "");
    CHECK_TEXT(judge_targets(3, true), "slow-target");
    CHECK_SECONDS(REAL("/findings/0/seconds"), 5.8);
    CHECK_TEXT(TEXT("/findings/0/evidence"),
               "2 files on storage target 25 took 3.00 s each, where 100 ms is usual.");
}

/* 200 small files in ten directories under `top`. */
static void add_small_files(const char *top, const char *ending)
{
    begin();
    for (unsigned file = 0; file < 200; file++) {
        char name[96];

        snprintf(name, sizeof name, "%s/%u/%u%s", top, file % 10, file, ending);
        sample_file(&job, &posix_class, name)[POSIX_F_META_TIME] = ns(0.02);
    }
}

TEST(a_data_set_is_named_by_its_top_folder_and_code_is_none)
{
    add_small_files("/data/set", ".jpg");
    CHECK_TEXT(judge(), "many-small-files");
    CHECK_TEXT(TEXT("/findings/0/places/0/path"), "/data/set");

    add_small_files("/data/env/site-packages", ".json");
    CHECK_TEXT(judge(), "start-up");
    CHECK_NUMBER(json_length(member("/findings")), 1);
    CHECK_NUMBER(json_length(member("/busiest_files")), 0);

    add_small_files("/data/project", ".py");
    CHECK_TEXT(judge(), "start-up");
}
