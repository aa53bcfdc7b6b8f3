/* Darshan's functions that open a log and read its job, names and records, on our reader. */
#include "base/clock.h"
#include "base/warn.h"
#include "contrib/darshan-util/darshan-util.h"
#include "joblog/darshan/reader.h"
#include "joblog/darshan/record.h"
#include "stats/schema/posix.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* What a darshan_fd points at. */
struct darshan_fd_s {
    char version[LOG_VERSION_ROOM]; /* first, because PyDarshan reads it */
    char *path;
    bool shows_threads;
    struct log_reader log;
    struct log_reader *places[MODULE_IDS]; /* for each module that is being read */
    struct buffer block;                   /* the record that is being handed out */
};

/* PyDarshan refuses a library whose version isn't exactly its own. */
const char *darshan_log_get_lib_version(void)
{
    return "3.5.0";
}

void darshan_free(void *memory)
{
    free(memory);
}

/* Puts the cause on stderr, and gives -1. */
static int handle_report(darshan_fd handle, const char *cause)
{
    WARN(handle->path, ": ", cause);
    return -1;
}

/* The module's next record will be its first. */
static void handle_forget_place(darshan_fd handle, unsigned id)
{
    if (handle->places[id])
        log_close(handle->places[id]);
    free(handle->places[id]);
    handle->places[id] = NULL;
}

darshan_fd darshan_log_open(const char *path)
{
    darshan_fd handle = path ? calloc(1, sizeof *handle) : NULL;

    if (!handle)
        return NULL;

    handle->path = strdup(path);
    if (!log_open(&handle->log, path) || !handle->path) {
        WARN(path, ": ", handle->path ? handle->log.problem : "no memory to read it");
        darshan_log_close(handle);
        return NULL;
    }

    memcpy(handle->version, handle->log.header.version, sizeof handle->version);
    handle->shows_threads = trace_threads_are_wanted();
    return handle;
}

void darshan_log_close(darshan_fd handle)
{
    if (!handle)
        return;

    for (unsigned id = 0; id < MODULE_IDS; id++)
        handle_forget_place(handle, id);
    log_close(&handle->log);
    buffer_free(&handle->block);
    free(handle->path);
    free(handle);
}

int darshan_log_get_job(darshan_fd handle, struct darshan_job *job)
{
    if (!handle)
        return -1;

    const struct job_info *info = &handle->log.job;
    size_t used = 0;

    *job = (struct darshan_job){
        .uid = info->uid,
        .start_time_sec = info->start_seconds,
        .start_time_nsec = info->start_nanoseconds,
        .end_time_sec = info->end_seconds,
        .end_time_nsec = info->end_nanoseconds,
        .nprocs = info->ranks,
        .jobid = info->id,
    };
    for (const struct job_key *line = info->metadata; line && used < sizeof job->metadata;
         line = line->next)
        used += (size_t)snprintf(job->metadata + used, sizeof job->metadata - used, "%s=%s\n",
                                 line->key, line->value);
    return 0;
}

/* It rounds as Darshan's does, to the last bit, which job_info_run_seconds doesn't. */
int darshan_log_get_job_runtime(darshan_fd handle, struct darshan_job job, double *seconds)
{
    if (!handle)
        return -1;

    double start = (double)job.start_time_sec + (double)job.start_time_nsec / NS_PER_SECOND;
    double end = (double)job.end_time_sec + (double)job.end_time_nsec / NS_PER_SECOND;

    *seconds = job.end_time_sec ? end - start + handle->log.job.in_whole_seconds : 0;
    return 0;
}

int darshan_log_get_exe(darshan_fd handle, char *command)
{
    if (!handle)
        return -1;

    snprintf(command, DARSHAN_EXE_ROOM, "%s", handle->log.job.command);
    return 0;
}

int darshan_log_get_mounts(darshan_fd handle, struct darshan_mnt_info **mounts, int *count)
{
    size_t listed = 0;

    *mounts = NULL;
    *count = 0;
    if (!handle)
        return -1;

    for (const struct job_mount *mount = handle->log.job.mounts; mount; mount = mount->next)
        listed++;
    if (listed > 0)
        *mounts = calloc(listed, sizeof **mounts);
    if (!*mounts)
        return listed > 0 ? handle_report(handle, "no memory for its mounts") : 0;

    for (const struct job_mount *mount = handle->log.job.mounts; mount; mount = mount->next) {
        struct darshan_mnt_info *info = &(*mounts)[(*count)++];

        snprintf(info->mnt_type, sizeof info->mnt_type, "%s", mount->type);
        snprintf(info->mnt_path, sizeof info->mnt_path, "%s", mount->path);
    }
    return 0;
}

/* Unknown modules are left out, since PyDarshan raises on one without a name. */
void darshan_log_get_modules(darshan_fd handle, struct darshan_mod_info **infos, int *count)
{
    *infos = calloc(MODULE_IDS, sizeof **infos);
    *count = 0;

    for (unsigned id = LAYER_POSIX; handle && *infos && id < MODULE_IDS; id++) {
        const struct log_header *header = &handle->log.header;
        uint64_t length = header->modules[id].length;

        if (length > 0)
            (*infos)[(*count)++] = (struct darshan_mod_info){
                .name = modules[id].name,
                .len = length < INT_MAX ? (int)length : INT_MAX,
                .ver = (int)header->module_versions[id],
                .idx = (int)id,
                .partial_flag = log_module_is_partial(&handle->log, id),
            };
    }
}

/* All names if `wanted` is NULL. */
static void list_names(darshan_fd handle, const struct id_table *wanted,
                       struct darshan_name_record_info **names, int *count)
{
    const uint64_t *ids = handle ? (const uint64_t *)handle->log.name_ids.bytes : NULL;
    size_t held = handle ? handle->log.name_ids.size / sizeof *ids : 0;
    size_t most = wanted ? id_table_count(wanted) : held;

    *names = calloc(most + 1, sizeof **names);
    *count = 0;

    for (size_t i = 0; i < held; i++) {
        if (wanted && !id_table_get(wanted, ids[i]).number)
            continue;

        char *name = *names ? strdup(log_name(&handle->log, ids[i])) : NULL;

        if (!name) {
            handle_report(handle, "no memory for its names");
            return;
        }
        (*names)[(*count)++] = (struct darshan_name_record_info){ids[i], name};
    }
}

void darshan_log_get_name_records(darshan_fd handle, struct darshan_name_record_info **names,
                                  int *count)
{
    list_names(handle, NULL, names, count);
}

void darshan_log_get_filtered_name_records(darshan_fd handle,
                                           struct darshan_name_record_info **names, int *count,
                                           const darshan_record_id *ids, int id_count)
{
    struct id_table wanted = {0};

    for (int i = 0; handle && i < id_count; i++) {
        union id_value *is_wanted = id_table_place(&wanted, ids[i]);

        if (!is_wanted) {
            handle_report(handle, "no memory for its names");
            break;
        }
        is_wanted->number = 1;
    }

    list_names(handle, &wanted, names, count);
    id_table_free(&wanted);
}

/* A Lustre record is handed out as the log has it, plus two pointers that set_pointers fills in. */
static void encode_layout(const struct record *record, struct buffer *block)
{
    const struct lustre_tail *layout = record->tail;
    const struct darshan_lustre_record head = {
        .base_rec = {record->id, record->rank},
        .num_comps = layout->component_count,
        .num_stripes = layout->target_count,
    };

    buffer_add(block, &head, sizeof head);
    buffer_add(block, layout->components, record->tail_size - sizeof *layout);
}

static void encode_trace_with_threads(const struct record *record, struct buffer *block)
{
    const struct trace_tail *trace = record->tail;
    const struct darshan_base_record base = {record->id, record->rank};

    buffer_add(block, &base, sizeof base);
    buffer_add(block, trace, sizeof *trace);

    for (int64_t i = 0; i < trace->writes + trace->reads; i++) {
        uint64_t thread = record->threads ? record->threads[i] : 0;

        buffer_add(block, &trace->segments[i], sizeof *trace->segments);
        buffer_add(block, &thread, sizeof thread);
    }
}

static void set_pointers(unsigned id, void *block)
{
    if (id == MODULE_LUSTRE) {
        struct darshan_lustre_record *layout = block;

        layout->comps = (struct darshan_lustre_component *)(layout + 1);
        layout->ost_ids = (int64_t *)(layout->comps + layout->num_comps);
    } else if (id == MODULE_HEATMAP) {
        struct darshan_heatmap_record *map = block;

        map->write_bins = (int64_t *)(map + 1);
        map->read_bins = map->write_bins + map->nbins;
    }
}

static int hand_out(darshan_fd handle, const struct record *record, void **to)
{
    struct buffer *block = &handle->block;
    unsigned id = module_id(record->module);

    block->size = 0;
    if (id == MODULE_LUSTRE)
        encode_layout(record, block);
    else if (module_is_trace(record->module) && handle->shows_threads)
        encode_trace_with_threads(record, block);
    else
        record_encode(record, block);

    if (*to && block->size > DARSHAN_RECORD_ROOM)
        return handle_report(handle, "a record is larger than the caller's buffer");
    if (!*to && !block->failed)
        *to = malloc(block->size);
    if (!*to || block->failed)
        return handle_report(handle, "no memory for a record");

    memcpy(*to, block->bytes, block->size);
    set_pointers(id, *to);
    return 1;
}

/* Darshan's library loses these two, and PyDarshan's own tests expect it to. */
static void hide_old_variances(darshan_fd handle, struct record *record)
{
    if (module_id(record->module) == LAYER_POSIX &&
        handle->log.header.module_versions[LAYER_POSIX] == 3) {
        record->columns[POSIX_F_VARIANCE_RANK_TIME].real = 0;
        record->columns[POSIX_F_VARIANCE_RANK_BYTES].real = 0;
    }
}

/* NULL when memory runs out. Any other failure is left in the reader. */
static struct log_reader *place_in(darshan_fd handle, unsigned id)
{
    if (handle->places[id])
        return handle->places[id];

    struct log_reader *place = handle->places[id] = malloc(sizeof *place);

    if (place && log_open_again(place, &handle->log))
        log_start_module(place, id);
    return place;
}

int darshan_log_get_record(darshan_fd handle, int module, void **to)
{
    unsigned id = (unsigned)module;
    struct record record;

    if (!handle || id >= MODULE_IDS)
        return -1;
    if (!log_has_module(&handle->log, id) || !modules[id].newest)
        return 0;
    if (!log_can_decode_module(&handle->log, id))
        return handle_report(handle, "a module has a version that this release does not know");

    struct log_reader *place = place_in(handle, id);

    if (!place)
        return handle_report(handle, "no memory to read it");
    if (log_next_record(place, &record)) {
        hide_old_variances(handle, &record);
        return hand_out(handle, &record, to);
    }

    int result = log_failed(place) ? handle_report(handle, place->problem) : 0;

    handle_forget_place(handle, id);
    return result;
}
