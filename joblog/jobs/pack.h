/* The file in a job's folder that holds the spools of ended programs, in far less room than their
 * own files took. It only grows, and an entry is whole before its spool's file goes. Nothing in it
 * is trusted. A pack has one user at a time. */
#ifndef IOTREE_JOBLOG_JOBS_PACK_H
#define IOTREE_JOBLOG_JOBS_PACK_H

#include "base/listing.h"
#include "stats/view.h"

#define PACK_NAME "pack"

enum { PACK_LARGEST_SPOOL = 1 << 15 }; /* in words, as all sizes and places are */

/* Words that were new to the pack follow it, and then its extents. */
struct pack_entry {
    uint64_t start_ns;
    int32_t pid;
    uint32_t spool_size;
    uint32_t new_words;
    uint32_t extents;
};

/* A stretch of the spool, and where the pack has it. What no extent covers is zero. */
struct pack_extent {
    uint16_t to;
    uint16_t size;
    uint32_t from;
};

enum { PACK_ENTRY_WORDS = sizeof(struct pack_entry) / SPOOL_WORD };

/* All zeros is an empty one. */
struct pack {
    const uint64_t *words;
    size_t size;
};

/* Maps as much as there is by now, and so ends the life of pointers into it. Gives 0, also if there
 * is no such file, or an error number. */
int pack_refresh(struct pack *pack, int folder);
void pack_close(struct pack *pack);

/* The entry at `place`, which moves on to the next; NULL if no whole one is there. */
const struct pack_entry *pack_next(const struct pack *pack, size_t *place);

/* As spool_view_open. */
ucs_status_t pack_view(const struct pack *pack, size_t place, struct spool_view *view);

/* A packer moves the spools of ended programs into their job's pack while the job runs.
 * A folder has one packer, and a packer has one user at a time. */

/* All zeros but for `path` is a new one. */
struct packer {
    const char *path; /* of the folder */
    bool has_stopped;
    double pause;
    struct folder_watch watch;
    struct buffer packed; /* strings: the files that the latest round removed */

    size_t size;              /* of the pack, in words */
    struct buffer dictionary; /* its start, which later entries refer to */
    uint32_t *places;         /* there, by a hash of two words */
    struct buffer entry;
    struct buffer extents;
};

/* Does a few milliseconds' work. Gives the seconds until the next round is due. */
double packer_round(struct packer *packer);
void packer_free(struct packer *packer);

#endif
