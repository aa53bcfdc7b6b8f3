/* The part of Darshan 3.5.0's libdarshan-util that PyDarshan uses, as iotree provides it.
 *
 * A handle or an accumulator has one user at a time. Functions that give an int give 0, or -1 on
 * failure; a log's failures also put a line on stderr. The caller frees with darshan_free. */
#ifndef IOTREE_DARSHAN_UTIL_H
#define IOTREE_DARSHAN_UTIL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    DARSHAN_NULL_MOD,
    DARSHAN_POSIX_MOD,
    DARSHAN_MPIIO_MOD,
    DARSHAN_H5F_MOD,
    DARSHAN_H5D_MOD,
    DARSHAN_PNETCDF_FILE_MOD,
    DARSHAN_PNETCDF_VAR_MOD,
    DARSHAN_BGQ_MOD,
    DARSHAN_LUSTRE_MOD,
    DARSHAN_STDIO_MOD,
    DXT_POSIX_MOD,
    DXT_MPIIO_MOD,
    DARSHAN_MDHIM_MOD,
    DARSHAN_APXC_MOD,
    DARSHAN_APMPI_MOD,
    DARSHAN_HEATMAP_MOD,
    DARSHAN_DFS_MOD,
    DARSHAN_DAOS_MOD
} darshan_module_id;

/* A buffer that the caller passes for the command, or for a record, must have this much room. */
enum { DARSHAN_EXE_ROOM = 4096, DARSHAN_RECORD_ROOM = 81920 };

typedef uint64_t darshan_record_id;
typedef struct darshan_fd_s *darshan_fd; /* begins with the log's version, as a string */
typedef struct darshan_accumulator_st *darshan_accumulator;

struct darshan_job {
    int64_t uid;
    int64_t start_time_sec;
    int64_t start_time_nsec;
    int64_t end_time_sec;
    int64_t end_time_nsec;
    int64_t nprocs;
    int64_t jobid;
    char metadata[1024];
};

struct darshan_mnt_info {
    char mnt_type[3015];
    char mnt_path[3015];
};

struct darshan_mod_info {
    const char *name;
    int len; /* stored bytes */
    int ver; /* as the log has it */
    int idx;
    int partial_flag;
};

struct darshan_name_record_info {
    darshan_record_id id;
    char *name;
};

struct darshan_base_record {
    darshan_record_id id;
    int64_t rank;
};

/* Each array names a record's counters in order, and ends with "..._NUM_INDICES". */
extern const char *posix_counter_names[], *posix_f_counter_names[];
extern const char *mpiio_counter_names[], *mpiio_f_counter_names[];
extern const char *stdio_counter_names[], *stdio_f_counter_names[];
extern const char *h5f_counter_names[], *h5f_f_counter_names[];
extern const char *h5d_counter_names[], *h5d_f_counter_names[];
extern const char *pnetcdf_file_counter_names[], *pnetcdf_file_f_counter_names[];
extern const char *pnetcdf_var_counter_names[], *pnetcdf_var_f_counter_names[];
extern const char *bgq_counter_names[], *bgq_f_counter_names[];
extern const char *dfs_counter_names[], *dfs_f_counter_names[];
extern const char *daos_counter_names[], *daos_f_counter_names[];
extern const char *lustre_comp_counter_names[];

/* clang-format off */
#define DARSHAN_RECORD(name, before, integers, reals, after) \
    struct name { \
        struct darshan_base_record base_rec; \
        before \
        int64_t counters[integers]; \
        double fcounters[reals]; \
        after \
    }

DARSHAN_RECORD(darshan_posix_file, , 69, 17, );
DARSHAN_RECORD(darshan_mpiio_file, , 51, 17, );
DARSHAN_RECORD(darshan_stdio_file, , 14, 15, );
DARSHAN_RECORD(darshan_hdf5_file, , 3, 5, );
DARSHAN_RECORD(darshan_hdf5_dataset, uint64_t file_rec_id;, 94, 17, );
DARSHAN_RECORD(darshan_pnetcdf_file, , 9, 8, );
DARSHAN_RECORD(darshan_pnetcdf_var, uint64_t file_rec_id;, 120, 17, );
DARSHAN_RECORD(darshan_bgq_record, , 11, 1, );
DARSHAN_RECORD(darshan_mdhim_record, , 5, 4, int64_t server_histogram[1];);
DARSHAN_RECORD(darshan_dfs_file, , 52, 15, unsigned char pool_uuid[16]; unsigned char cont_uuid[16];);
DARSHAN_RECORD(darshan_daos_object, , 64, 15,
               unsigned char pool_uuid[16]; unsigned char cont_uuid[16]; uint64_t oid_hi; uint64_t oid_lo;);
#undef DARSHAN_RECORD
/* clang-format on */

struct darshan_lustre_component {
    int64_t counters[7];
    char pool_name[16];
};

/* The pointers of these two lead into the record's own block. */
struct darshan_lustre_record {
    struct darshan_base_record base_rec;
    int64_t num_comps;
    int64_t num_stripes;
    struct darshan_lustre_component *comps;
    int64_t *ost_ids;
};

struct darshan_heatmap_record {
    struct darshan_base_record base_rec;
    double bin_width_seconds;
    int64_t nbins;
    int64_t *write_bins;
    int64_t *read_bins;
};

/* Its segments follow it, the writes first. With IOTREE_DXT_SEGMENT=40 in the environment, a
 * uint64_t thread id follows each segment. */
struct dxt_file_record {
    struct darshan_base_record base_rec;
    int64_t shared_record;
    char hostname[64];
    int64_t write_count;
    int64_t read_count;
};

typedef struct segment_info {
    int64_t offset;
    int64_t length;
    double start_time;
    double end_time;
} segment_info;

struct darshan_file_category_counters {
    int64_t count;
    int64_t total_read_volume_bytes;
    int64_t total_write_volume_bytes;
    int64_t max_read_volume_bytes;
    int64_t max_write_volume_bytes;
    int64_t total_max_offset_bytes;
    int64_t max_offset_bytes;
    int64_t nprocs;
};

struct darshan_derived_metrics {
    int64_t total_bytes;
    double unique_io_total_time_by_slowest;
    double unique_rw_only_time_by_slowest;
    double unique_md_only_time_by_slowest;
    int unique_io_slowest_rank;
    double shared_io_total_time_by_slowest;
    double agg_perf_by_slowest;
    double agg_time_by_slowest;

    /* All, read-only, write-only, read-write, unique, shared and partly shared files. */
    struct darshan_file_category_counters category_counters[7];
};

const char *darshan_log_get_lib_version(void);
void darshan_free(void *memory);

/* NULL if the file is no log, or if its job or names are damaged. */
darshan_fd darshan_log_open(const char *path);
void darshan_log_close(darshan_fd log);

int darshan_log_get_job(darshan_fd log, struct darshan_job *job);
int darshan_log_get_job_runtime(darshan_fd log, struct darshan_job job, double *seconds);
int darshan_log_get_exe(darshan_fd log, char *command);

/* The caller frees each of these arrays, and the name in each name record, but no module's name. */
int darshan_log_get_mounts(darshan_fd log, struct darshan_mnt_info **mounts, int *count);
void darshan_log_get_modules(darshan_fd log, struct darshan_mod_info **infos, int *count);
void darshan_log_get_name_records(darshan_fd log, struct darshan_name_record_info **names,
                                  int *count);
void darshan_log_get_filtered_name_records(darshan_fd log, struct darshan_name_record_info **names,
                                           int *count, const darshan_record_id *ids, int id_count);

/* 1 for a module's next record, in the current version. 0 at its end, after which it starts again.
 * Each module keeps its own place. If `*record` is NULL, it is set to one block to free. */
int darshan_log_get_record(darshan_fd log, int module, void **record);

/* An accumulator adds up records of POSIX, MPI-IO, STDIO, DFS or DAOS. `records` lie back to back,
 * and `summary` gets their total as one record of the same module. */
int darshan_accumulator_create(darshan_module_id module, int64_t nprocs, darshan_accumulator *made);
int darshan_accumulator_inject(darshan_accumulator accumulator, const void *records, int count);
int darshan_accumulator_emit(darshan_accumulator accumulator,
                             struct darshan_derived_metrics *metrics, void *summary);
int darshan_accumulator_destroy(darshan_accumulator accumulator);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
