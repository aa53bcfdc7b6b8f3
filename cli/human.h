/* Names as people read them, cut to a width. Numbers are in base/human.h. */
#ifndef IOTREE_CLI_HUMAN_H
#define IOTREE_CLI_HUMAN_H

#include "base/buffer.h"
#include "base/human.h"

/* Each appends `words`, escaped, in at most `width` characters. What doesn't fit becomes "...": the
 * end of a text, and the start of a path. */
void human_add_text(struct buffer *out, const char *words, size_t width);
void human_add_path(struct buffer *out, const char *words, size_t width);

#endif
