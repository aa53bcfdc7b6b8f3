/* Text that the commands build in a buffer and print in large writes. */
#ifndef IOTREE_CLI_OUTPUT_H
#define IOTREE_CLI_OUTPUT_H

#include "base/human.h"

#include <stdio.h>

/* Exactly what "%f" prints, many times sooner. */
void output_real(struct buffer *text, double value);

/* What "%*" PRId64 and "%*.*f" print, with one to six places. */
void output_integer_column(struct buffer *text, int64_t value, unsigned width);
void output_real_column(struct buffer *text, double value, unsigned places, unsigned width);

void output_repeat(struct buffer *text, char character, size_t count);

/* Prints the text and empties it, once there is enough for a large write. False if `out` has
 * failed, which main() reports. */
bool output_drain(struct buffer *text, FILE *out);

/* Prints the rest and frees the buffer. Gives the exit status: a failure, with its message, if
 * memory ran out. */
int output_finish(struct buffer *text, FILE *out);

#endif
