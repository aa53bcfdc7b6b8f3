/* Text that is measured in a terminal's cells, in the locale's encoding: UTF-8, or else ASCII. */
#ifndef IOTREE_CLI_TOP_CELLS_H
#define IOTREE_CLI_TOP_CELLS_H

#include "base/buffer.h"
#include "cli/live/model.h"

enum cut { CUT_END, CUT_START };

/* Gives users' text escaped as a line is, and with whatever the locale can't draw spelt out too. It
 * lasts until the next call of this or of cells_add_text. */
const char *cells_drawable(const char *words);

/* Appends such text in at most `width` cells, and gives how many it took. What doesn't
 * fit becomes "...". */
int cells_add_text(struct buffer *out, const char *words, int width, enum cut cut);

/* How many bytes of text that was made here fit in `width` cells. */
size_t cells_fitting(const char *text, int width);

/* Appends `width` cells, newest last, for the sum of the rates from `first` to `last`. The highest
 * of them fills its cell. */
void cells_add_history(struct buffer *out, const struct row *row, enum amount first,
                       enum amount last, int width);

#endif
