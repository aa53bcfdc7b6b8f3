/* The files and datasets that HDF5's ids stand for. Those that query it need its errors set aside.
 * All give false if there is nothing to count. */
#ifndef IOTREE_IO_PROBES_HDF5_IDS_H
#define IOTREE_IO_PROBES_HDF5_IDS_H

#include "io_probes/files/object.h"
#include "io_probes/hdf5/abi.h"

/* Each enters an id that was just opened. `how` is made of the flags of HDF5_OPEN_DATASET. */
bool hdf5_enter_file(const struct hdf5 *hdf5, hdf5_id id, const char *name, bool uses_mpi,
                     struct object *file);
bool hdf5_enter_dataset(const struct hdf5 *hdf5, hdf5_id id, unsigned how, struct object *dataset);

/* One that was entered. It makes no query. */
bool hdf5_find(const struct hdf5 *hdf5, hdf5_id id, struct object *object);

/* These also know ids that we didn't see opened, such as those of a forked child's parent. */
bool hdf5_dataset_of(const struct hdf5 *hdf5, hdf5_id id, struct object *dataset);
bool hdf5_file_holding(const struct hdf5 *hdf5, hdf5_id id, struct object *file);

void hdf5_forget(const struct hdf5 *hdf5, hdf5_id id, const struct object *object);

/* As record_update_begin, for a dataset. */
bool hdf5_update_begin(struct stats_update *update, const struct object *dataset);

extern INTERNAL const struct object_places hdf5_places;

#endif
