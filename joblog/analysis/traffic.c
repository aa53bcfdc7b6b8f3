#include "joblog/analysis/traffic.h"

#include "base/clock.h"
#include "stats/schema/hdf5.h"
#include "stats/schema/mpiio.h"
#include "stats/schema/pnetcdf.h"
#include "stats/schema/posix.h"
#include "stats/schema/stdio.h"

STATS_DEFINE(traffic_class, TRAFFIC_COUNTERS, "traffic", STATS_NAMED_BY_TEXT, "calls and bytes");

/* A module's column, and the counter that it adds to. */
struct source {
    uint32_t column;
    uint32_t counter;
};

static const struct source posix_sources[] = {
    {POSIX_OPENS, TRAFFIC_OPENS},
    {POSIX_READS, TRAFFIC_READS},
    {POSIX_WRITES, TRAFFIC_WRITES},
    {POSIX_SEEKS, TRAFFIC_OTHER_CALLS},
    {POSIX_STATS, TRAFFIC_OTHER_CALLS},
    {POSIX_MMAPS, TRAFFIC_OTHER_CALLS},
    {POSIX_FSYNCS, TRAFFIC_OTHER_CALLS},
    {POSIX_FDSYNCS, TRAFFIC_OTHER_CALLS},
    {POSIX_RENAME_SOURCES, TRAFFIC_OTHER_CALLS},
    {POSIX_BYTES_READ, TRAFFIC_BYTES_READ},
    {POSIX_BYTES_WRITTEN, TRAFFIC_BYTES_WRITTEN},
    {POSIX_F_READ_TIME, TRAFFIC_READ_TIME},
    {POSIX_F_WRITE_TIME, TRAFFIC_WRITE_TIME},
    {POSIX_F_META_TIME, TRAFFIC_META_TIME},
    {POSIX_MMAPS, TRAFFIC_MAPS},
};

static const struct source stdio_sources[] = {
    {STDIO_OPENS, TRAFFIC_OPENS},
    {STDIO_READS, TRAFFIC_READS},
    {STDIO_WRITES, TRAFFIC_WRITES},
    {STDIO_SEEKS, TRAFFIC_OTHER_CALLS},
    {STDIO_FLUSHES, TRAFFIC_OTHER_CALLS},
    {STDIO_BYTES_READ, TRAFFIC_BYTES_READ},
    {STDIO_BYTES_WRITTEN, TRAFFIC_BYTES_WRITTEN},
    {STDIO_F_READ_TIME, TRAFFIC_READ_TIME},
    {STDIO_F_WRITE_TIME, TRAFFIC_WRITE_TIME},
    {STDIO_F_META_TIME, TRAFFIC_META_TIME},
};

static const struct source mpiio_sources[] = {
    {MPIIO_INDEP_OPENS, TRAFFIC_OPENS},     {MPIIO_COLL_OPENS, TRAFFIC_OPENS},
    {MPIIO_INDEP_READS, TRAFFIC_READS},     {MPIIO_COLL_READS, TRAFFIC_READS},
    {MPIIO_SPLIT_READS, TRAFFIC_READS},     {MPIIO_NB_READS, TRAFFIC_READS},
    {MPIIO_INDEP_WRITES, TRAFFIC_WRITES},   {MPIIO_COLL_WRITES, TRAFFIC_WRITES},
    {MPIIO_SPLIT_WRITES, TRAFFIC_WRITES},   {MPIIO_NB_WRITES, TRAFFIC_WRITES},
    {MPIIO_SYNCS, TRAFFIC_OTHER_CALLS},     {MPIIO_VIEWS, TRAFFIC_OTHER_CALLS},
    {MPIIO_BYTES_READ, TRAFFIC_BYTES_READ}, {MPIIO_BYTES_WRITTEN, TRAFFIC_BYTES_WRITTEN},
    {MPIIO_F_READ_TIME, TRAFFIC_READ_TIME}, {MPIIO_F_WRITE_TIME, TRAFFIC_WRITE_TIME},
    {MPIIO_F_META_TIME, TRAFFIC_META_TIME},
};

static const struct source h5f_sources[] = {
    {H5F_OPENS, TRAFFIC_OPENS},
    {H5F_FLUSHES, TRAFFIC_OTHER_CALLS},
    {H5F_F_META_TIME, TRAFFIC_META_TIME},
};

static const struct source h5d_sources[] = {
    {H5D_OPENS, TRAFFIC_OPENS},           {H5D_READS, TRAFFIC_READS},
    {H5D_WRITES, TRAFFIC_WRITES},         {H5D_FLUSHES, TRAFFIC_OTHER_CALLS},
    {H5D_BYTES_READ, TRAFFIC_BYTES_READ}, {H5D_BYTES_WRITTEN, TRAFFIC_BYTES_WRITTEN},
    {H5D_F_READ_TIME, TRAFFIC_READ_TIME}, {H5D_F_WRITE_TIME, TRAFFIC_WRITE_TIME},
    {H5D_F_META_TIME, TRAFFIC_META_TIME},
};

/* Its bytes are its variables' over again. */
static const struct source pnetcdf_file_sources[] = {
    {PNETCDF_FILE_CREATES, TRAFFIC_OPENS},          {PNETCDF_FILE_OPENS, TRAFFIC_OPENS},
    {PNETCDF_FILE_REDEFS, TRAFFIC_OTHER_CALLS},     {PNETCDF_FILE_INDEP_WAITS, TRAFFIC_OTHER_CALLS},
    {PNETCDF_FILE_COLL_WAITS, TRAFFIC_OTHER_CALLS}, {PNETCDF_FILE_SYNCS, TRAFFIC_OTHER_CALLS},
    {PNETCDF_FILE_F_META_TIME, TRAFFIC_META_TIME},  {PNETCDF_FILE_F_WAIT_TIME, TRAFFIC_META_TIME},
};

static const struct source pnetcdf_var_sources[] = {
    {PNETCDF_VAR_OPENS, TRAFFIC_OPENS},
    {PNETCDF_VAR_INDEP_READS, TRAFFIC_READS},
    {PNETCDF_VAR_COLL_READS, TRAFFIC_READS},
    {PNETCDF_VAR_NB_READS, TRAFFIC_READS},
    {PNETCDF_VAR_INDEP_WRITES, TRAFFIC_WRITES},
    {PNETCDF_VAR_COLL_WRITES, TRAFFIC_WRITES},
    {PNETCDF_VAR_NB_WRITES, TRAFFIC_WRITES},
    {PNETCDF_VAR_BYTES_READ, TRAFFIC_BYTES_READ},
    {PNETCDF_VAR_BYTES_WRITTEN, TRAFFIC_BYTES_WRITTEN},
    {PNETCDF_VAR_F_READ_TIME, TRAFFIC_READ_TIME},
    {PNETCDF_VAR_F_WRITE_TIME, TRAFFIC_WRITE_TIME},
    {PNETCDF_VAR_F_META_TIME, TRAFFIC_META_TIME},
};

/* By module id. A module without a line has no traffic. */
static const struct sourced {
    const struct source *sources;
    size_t count;
    uint32_t slowest_rank_time; /* 0 if it has none */
} sourced[MODULE_IDS] = {
    [LAYER_POSIX] = {posix_sources, COUNT_OF(posix_sources), POSIX_F_SLOWEST_RANK_TIME},
    [LAYER_MPIIO] = {mpiio_sources, COUNT_OF(mpiio_sources), MPIIO_F_SLOWEST_RANK_TIME},
    [LAYER_STDIO] = {stdio_sources, COUNT_OF(stdio_sources), STDIO_F_SLOWEST_RANK_TIME},
    [LAYER_H5F] = {h5f_sources, COUNT_OF(h5f_sources), 0},
    [LAYER_H5D] = {h5d_sources, COUNT_OF(h5d_sources), H5D_F_SLOWEST_RANK_TIME},
    [LAYER_PNETCDF_FILE] = {pnetcdf_file_sources, COUNT_OF(pnetcdf_file_sources), 0},
    [LAYER_PNETCDF_VAR] = {pnetcdf_var_sources, COUNT_OF(pnetcdf_var_sources),
                           PNETCDF_VAR_F_SLOWEST_RANK_TIME},
};

void traffic_add_record(uint64_t *traffic, const struct record *record)
{
    const struct sourced *layer = &sourced[module_id(record->module)];

    for (size_t i = 0; i < layer->count; i++)
        traffic[layer->sources[i].counter] += record_value(record, layer->sources[i].column, 0);
}

void traffic_add_entry(uint64_t *traffic, const struct stats_entry *entry)
{
    const struct module *module = module_of_entry(entry);

    if (!module)
        return;

    const struct sourced *layer = &sourced[module_id(module)];

    for (size_t i = 0; i < layer->count; i++)
        traffic[layer->sources[i].counter] +=
            stats_entry_value(entry, module->cls, layer->sources[i].column);
}

uint64_t traffic_rank_time(const struct record *record)
{
    const struct sourced *layer = &sourced[module_id(record->module)];
    uint64_t traffic[TRAFFIC_COUNTERS_COUNT] = {0};

    if (record->rank == RANK_SHARED && layer->slowest_rank_time)
        return record_value(record, layer->slowest_rank_time, 0);

    traffic_add_record(traffic, record);
    return traffic_time(traffic);
}

uint64_t traffic_calls(const uint64_t *traffic)
{
    return traffic[TRAFFIC_OPENS] + traffic[TRAFFIC_READS] + traffic[TRAFFIC_WRITES] +
           traffic[TRAFFIC_OTHER_CALLS];
}

uint64_t traffic_bytes(const uint64_t *traffic)
{
    return traffic[TRAFFIC_BYTES_READ] + traffic[TRAFFIC_BYTES_WRITTEN];
}

uint64_t traffic_time(const uint64_t *traffic)
{
    return traffic[TRAFFIC_READ_TIME] + traffic[TRAFFIC_WRITE_TIME] + traffic[TRAFFIC_META_TIME];
}

static double rate(uint64_t bytes, uint64_t ns)
{
    return ns ? (double)bytes * NS_PER_SECOND / (double)ns : 0;
}

double traffic_read_rate(const uint64_t *traffic)
{
    return rate(traffic[TRAFFIC_BYTES_READ], traffic[TRAFFIC_READ_TIME]);
}

double traffic_write_rate(const uint64_t *traffic)
{
    return rate(traffic[TRAFFIC_BYTES_WRITTEN], traffic[TRAFFIC_WRITE_TIME]);
}
