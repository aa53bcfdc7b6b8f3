/* What `iotree jobs` and `iotree report FOLDER` share: the flags that choose logs, and an index
 * that is up to date. */
#ifndef IOTREE_CLI_JOBS_ASKING_H
#define IOTREE_CLI_JOBS_ASKING_H

#include "cli/flags.h"
#include "joblog/index/question.h"

/* All zeros is one without flags. */
struct asking {
    struct question question;
    const char *index_path;
    bool skips_update;
    bool is_quiet;

    struct log_index index;
    struct buffer cache_path;
    uint64_t skipped; /* bad logs, and folders that can't be read */
    bool is_whole;    /* no update was left unfinished */
};

enum { ASKING_FLAGS = FACETS + 6 };

/* Fills in the end of a table of flags, which has ASKING_FLAGS rows of zeros there. */
void asking_add_flags(struct asking *asking, struct flag *rows);

/* Whether any of those flags leaves logs out. */
bool asking_chooses(const struct asking *asking);

/* Why a question got no groups, to follow the folder's name. */
const char *asking_why_none(const struct asking *asking);

/* Opens and updates the index, and says on stderr what its answers will lack. */
bool asking_begin(struct asking *asking, const char *folder);

/* Gives the exit status, having said what went wrong with the index. */
int asking_end(struct asking *asking);

#endif
