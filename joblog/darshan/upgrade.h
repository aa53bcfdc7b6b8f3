/* Converts stored records of any version and byte order to what record_decode takes. */
#ifndef IOTREE_JOBLOG_DARSHAN_UPGRADE_H
#define IOTREE_JOBLOG_DARSHAN_UPGRADE_H

#include "joblog/darshan/record.h"

#include <ucs/type/status.h>

/* Serves one module at a time. All zeros holds no memory. */
struct upgrader {
    const struct module *module;
    uint32_t version;
    size_t fixed_size; /* of a stored record, without its tail */
    bool is_needless;  /* the stored bytes will do as they are */

    struct buffer words;
    struct buffer threads;
    bool has_first_heatmap;
    double first_bin_seconds;
    int64_t first_bins;
};

/* The version is one of the module's, from 1 to its `newest`. */
void upgrader_start(struct upgrader *upgrader, const struct module *module, uint32_t version,
                    bool swapped);

/* Decodes the one stored record that `stored` holds. Its tail lasts as long as those bytes, and
 * until the next call. UCS_ERR_NO_ELEM is a record that the module's current version doesn't have;
 * the failures are UCS_ERR_INVALID_PARAM and UCS_ERR_NO_MEMORY. */
ucs_status_t upgrader_decode(struct upgrader *upgrader, struct cursor stored,
                             struct record *record);

void upgrader_free(struct upgrader *upgrader);

#endif
