/* Chooses counters by globs. It never calls malloc.
 *
 * A pattern matches a counter's name or, if it has a dot, `class.counter` too. One that starts
 * with ! or ^ takes away what the rest of it matches. The last match wins, and a list of only
 * negations, or of nothing, starts from every counter. */
#ifndef IOTREE_STATS_FILTER_H
#define IOTREE_STATS_FILTER_H

#include "base/buffer.h"
#include "config/dumps.h"
#include "stats/tree.h"

static inline bool stats_filter_negates(const char *pattern)
{
    return *pattern == '!' || *pattern == '^';
}

/* `scratch` is overwritten. If it has failed, the answer means nothing. */
bool stats_filter_selects(const struct text_list *filter, const char *class_name,
                          const char *counter_name, struct buffer *scratch);

/* The two halves of that, for a counter that goes by several names. A match is the number of the
 * last pattern that fits, from 1, or 0 if none does. */
size_t stats_filter_last_match(const struct text_list *filter, const char *class_name,
                               const char *counter_name, struct buffer *scratch);
bool stats_filter_match_selects(const struct text_list *filter, size_t match);

/* Whether it is plain without a look at any class that nothing is left out. */
bool stats_filter_is_open(const struct text_list *filter);

/* Fills an empty tree with every entry of `from`, each with only its selected counters; the count
 * of missing calls always stays. It borrows names and classes from `from`. The caller frees it
 * whatever the result. */
ucs_status_t stats_filter(const struct stats_tree *from, const struct text_list *filter,
                          struct stats_tree *filtered);

#endif
