#include "joblog/analysis/owner_keys.h"

#include "config/job_labels.h"
#include "joblog/analysis/owner.h"

/* An empty one is null. */
static void put_span(json_object *parent, const char *key, struct span span)
{
    struct buffer text = {0};

    buffer_add(&text, span.start, span.length);
    if (span.length)
        json_take_text(parent, key, &text);
    else
        json_put_text(parent, key, NULL);
    buffer_free(&text);
}

static void put_owner(json_object *document, const struct analysis *analysis)
{
    put_span(document, job_label_keys[LABEL_USER], owner_user(analysis));
    for (enum job_label label = LABEL_USER + 1; label < JOB_LABELS; label++)
        json_put_text(document, job_label_keys[label],
                      job_info_value(&analysis->reader.log.job, job_label_keys[label]));
    put_span(document, "app", owner_application(analysis));
}

static void put_load(json_object *document, const struct job_load *load)
{
    json_object *mounts = json_put_array(document, "mounts");

    json_put_real(document, "io_rank_hours", load->total.rank_hours);
    json_put_count(document, "metadata_calls", load->total.metadata_calls);

    BUFFER_EACH (const struct mount_load, mount, &load->mounts) {
        json_object *item = json_put_object(mounts, NULL);

        json_put_text(item, "mount", mount->path);
        json_put_text(item, "filesystem", mount->type);
        json_put_real(item, "io_rank_hours", mount->load.rank_hours);
        json_put_count(item, "bytes_read", mount->load.bytes[READING]);
        json_put_count(item, "bytes_written", mount->load.bytes[WRITING]);
        json_put_count(item, "metadata_calls", mount->load.metadata_calls);
    }
}

void owner_keys_add(json_object *document, const struct analysis *analysis)
{
    put_owner(document, analysis);
    put_load(document, &analysis->load);
}
