#include "joblog/darshan/tail.h"

#include "stats/schema/mdhim.h"

#include <stddef.h>
#include <stdlib.h>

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
