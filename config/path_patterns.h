/* Records are named by absolute paths without symbolic links, and people type patterns that are
 * relative or lead through links. Nothing here calls malloc or a function that the probes count. */
#ifndef IOTREE_CONFIG_PATH_PATTERNS_H
#define IOTREE_CONFIG_PATH_PATTERNS_H

#include "base/buffer.h"
#include "config/dumps.h"

/* Whether any depends on the working directory or on HOME. One that starts with a star doesn't. */
bool path_patterns_are_relative(const struct text_list *patterns);

/* Appends them as a comma list, each with its leading folders spelled as records spell them. */
void path_patterns_spell(struct buffer *out, const struct text_list *patterns);

#endif
