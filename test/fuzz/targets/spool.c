/* The input is a spool. It is read as for a log, and as for `iotree top`. */
#include "joblog/jobs/epochs.h"
#include "joblog/jobs/process.h"
#include "test/fuzz/fuzz.h"
#include "transport/digest.h"

static void read_for_log(const struct spool_view *view, bool is_sealed)
{
    struct process_trees process = {0};
    struct job_writer *writer = job_writer_create(1);

    /* The second stands for a program that the first one called exec for. */
    job_process_add_program(&process, view, is_sealed);
    job_process_add_program(&process, view, false);

    INSIST(writer);
    if (process.whole.root) {
        job_process_last_seen(&process.whole);
        job_writer_add_rank(writer, process.whole.root, 0, 1);
        job_epochs_complete(&process);
    }
    job_writer_destroy(writer);
    job_process_free(&process);
}

static void read_live(const struct spool_view *view)
{
    const struct digest_wishes wishes = {
        .find_class = live_class_named, .file_bytes = 4096, .own_bytes = 4096, .phase_bytes = 256};
    struct digest digest = {.identity = {.is_known = true, .job = "job"}};

    for (int round = 0; round < 2; round++) {
        struct stats_tree tree = {0};

        digest_take(&digest, view, &wishes, &tree);
        stats_tree_free(&tree);
    }
    digest_free(&digest);
}

int fuzz_one(const uint8_t *bytes, size_t size)
{
    const struct spool_view view = {(const char *)bytes, size, .alive = size & 1};

    if (size >= sizeof(struct spool_header)) {
        read_for_log(&view, size & 2);
        read_live(&view);
    }
    return 0;
}
