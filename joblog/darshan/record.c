#include "joblog/darshan/record.h"

#include "base/clock.h"
#include "stats/schema/mdhim.h"

#include <stddef.h>
#include <stdlib.h>

#define LAYER_MODULE(name, id, word, cls, title, beneath, whole, module, version, integers, reals) \
    [id] = {module, &cls##_class, version, integers, reals, LAYER_##whole != LAYER_NONE, version},
#define OTHER_MODULE(name, id, word, version, newest) \
    [id] = {#name, NULL, version, 0, 0, false, newest},

const struct module modules[MODULE_IDS] = {
    {.name = "NULL"}, LAYER_LIST(LAYER_MODULE) OTHER_MODULE_LIST(OTHER_MODULE)};

const struct module *module_traced_by(const struct module *trace)
{
    if (!module_is_trace(trace))
        return NULL;
    return &modules[module_id(trace) == MODULE_DXT_POSIX ? LAYER_POSIX : LAYER_MPIIO];
}

const struct module *module_trace_of(const struct module *layer)
{
    if (module_id(layer) == LAYER_POSIX)
        return &modules[MODULE_DXT_POSIX];
    return module_id(layer) == LAYER_MPIIO ? &modules[MODULE_DXT_MPIIO] : NULL;
}

const struct module *module_of_entry(const struct stats_entry *entry)
{
    enum layer_id layer = layer_of_class(entry->cls);

    return layer ? &modules[layer] : NULL;
}

enum { WORD = sizeof(uint64_t), OLD_LUSTRE_WORDS = 5 };

/* The count at this offset after the id and rank. A negative or absurd one gives a size that no
 * log holds, but that doesn't overflow. */
static uint64_t count_at(struct cursor record, size_t offset)
{
    cursor_take(&record, 2 * WORD + offset);

    uint64_t count = cursor_u64(&record);

    return count < UINT32_MAX ? count : UINT32_MAX;
}

static uint64_t lustre_size(uint32_t version, struct cursor record)
{
    if (version == 1)
        return (OLD_LUSTRE_WORDS + count_at(record, (OLD_LUSTRE_WORDS - 1) * WORD)) * WORD;

    uint64_t components = count_at(record, offsetof(struct lustre_tail, component_count));
    uint64_t targets = count_at(record, offsetof(struct lustre_tail, target_count));

    return sizeof(struct lustre_tail) + components * sizeof(struct lustre_component) +
           targets * WORD;
}

static uint64_t trace_size(bool has_threads, struct cursor record)
{
    uint64_t segments = count_at(record, offsetof(struct trace_tail, writes)) +
                        count_at(record, offsetof(struct trace_tail, reads));

    return sizeof(struct trace_tail) +
           segments * (sizeof(struct trace_segment) + (has_threads ? WORD : 0));
}

static uint64_t mdhim_size(struct cursor record)
{
    cursor_take(&record, (2 + MDHIM_SERVERS) * WORD);

    int64_t servers = (int64_t)cursor_u64(&record);

    return (servers < 1 ? 1 : servers < UINT32_MAX ? (uint64_t)servers : UINT32_MAX) * WORD;
}

uint64_t tail_size(const struct module *module, uint32_t version, struct cursor record)
{
    switch (module_id(module)) {
    case MODULE_LUSTRE:
        return lustre_size(version, record);
    case MODULE_DXT_POSIX:
    case MODULE_DXT_MPIIO:
        return trace_size(version > module->version, record);
    case LAYER_MDHIM:
        return mdhim_size(record);
    case MODULE_HEATMAP:
        return sizeof(struct heatmap_tail) +
               2 * WORD * count_at(record, offsetof(struct heatmap_tail, bins));
    case LAYER_DFS:
        return offsetof(struct daos_tail, object);
    case LAYER_DAOS:
        return sizeof(struct daos_tail);
    default:
        return 0;
    }
}

bool trace_threads_are_wanted(void)
{
    const char *size = getenv("IOTREE_DXT_SEGMENT");

    return size && strcmp(size, "40") == 0;
}

/* Above any real time, and far enough below 2^64 ns for the conversion to be defined. */
#define MOST_SECONDS 1e9

size_t record_size(const struct module *module)
{
    return (2 + (size_t)module_columns(module)) * sizeof(uint64_t);
}

/* 0 means "never", so a call that the clocks put before the job's start becomes its first. */
static uint64_t ns_since(uint64_t start_unix_ns, uint64_t unix_ns)
{
    if (unix_ns == 0)
        return 0;
    return unix_ns > start_unix_ns ? unix_ns - start_unix_ns : 1;
}

/* To the nearest 2^-30 s, which still tells nanoseconds apart. The double's low bytes are then
 * zeros, where a quotient by 10^9 would leave noise that doesn't compress. */
static double seconds_of(uint64_t ns)
{
    const uint64_t steps_per_second = UINT64_C(1) << 30;
    uint64_t whole = ns / NS_PER_SECOND;
    uint64_t steps = (ns % NS_PER_SECOND * steps_per_second + NS_PER_SECOND / 2) / NS_PER_SECOND;

    return (double)whole + (double)steps / (double)steps_per_second;
}

double record_seconds_since(uint64_t start_unix_ns, uint64_t unix_ns)
{
    return seconds_of(ns_since(start_unix_ns, unix_ns));
}

void record_from_row(struct record *record, const uint64_t *row, uint64_t start_unix_ns)
{
    const struct module *module = record->module;

    record->tail = NULL;
    record->threads = NULL;
    record->tail_size = 0;
    memcpy(record->columns, row, module_columns(module) * sizeof *row);

    for (uint32_t i = module->integers; i < module_columns(module); i++) {
        uint8_t unit = module->cls->counters[i].unit;

        if (unit == STATS_DURATION)
            record->columns[i].real = seconds_of(row[i]);
        else if (unit == STATS_TIME)
            record->columns[i].real = record_seconds_since(start_unix_ns, row[i]);
    }
}

uint64_t record_ns_of(double seconds)
{
    if (!(seconds > 0 && seconds < MOST_SECONDS))
        return 0;

    uint64_t whole = (uint64_t)seconds;
    uint64_t half_ns = (uint64_t)((seconds - (double)whole) * 2 * NS_PER_SECOND);

    return whole * NS_PER_SECOND + (half_ns + 1) / 2;
}

uint64_t record_value(const struct record *record, uint32_t column, uint64_t start_unix_ns)
{
    int64_t integer = record->columns[column].integer;
    double real = record->columns[column].real;

    switch (record->module->cls->counters[column].unit) {
    case STATS_COUNT:
    case STATS_BYTES:
        return integer > 0 ? (uint64_t)integer : 0;
    case STATS_DURATION:
        return record_ns_of(real);
    case STATS_TIME:
        return real > 0 ? start_unix_ns + record_ns_of(real) : 0;
    default:
        return (uint64_t)integer;
    }
}

void record_to_row(const struct record *record, uint64_t *row, uint64_t start_unix_ns)
{
    uint32_t columns = module_columns(record->module);

    for (uint32_t i = 0; i < record->module->cls->count; i++)
        row[i] =
            i < columns && record->columns[i].integer ? record_value(record, i, start_unix_ns) : 0;
}

void record_encode_head(uint64_t id, int64_t rank, struct buffer *out)
{
    buffer_add(out, &id, sizeof id);
    buffer_add(out, &rank, sizeof rank);
}

/* A file id is the last column, but is stored before the others. */
void record_encode(const struct record *record, struct buffer *out)
{
    const struct module *module = record->module;
    uint32_t counters = module->integers + module->reals;

    record_encode_head(record->id, record->rank, out);
    if (module->has_file_id)
        buffer_add(out, &record->columns[counters], sizeof *record->columns);
    buffer_add(out, record->columns, counters * sizeof *record->columns);
    buffer_add(out, record->tail, record->tail_size);
}

void record_decode(struct cursor *in, const struct module *module, struct record *record)
{
    uint32_t counters = module->integers + module->reals;

    record->module = module;
    record->tail_size = tail_size(module, module->version, *in);
    record->threads = NULL;

    record->id = cursor_u64(in);
    record->rank = (int64_t)cursor_u64(in);
    if (module->has_file_id)
        record->columns[counters].integer = (int64_t)cursor_u64(in);
    cursor_copy(in, record->columns, counters * sizeof *record->columns);
    record->tail = cursor_take(in, record->tail_size);
}
