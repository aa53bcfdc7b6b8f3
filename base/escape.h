/* Keeps users' text (paths, command lines) plain text: one escaper for each output format. */
#ifndef IOTREE_BASE_ESCAPE_H
#define IOTREE_BASE_ESCAPE_H

#include "base/buffer.h"

/* For a terminal or a line of text. Control characters, marks that reorder text and bytes that
 * aren't UTF-8 become \xHH; all else stays, so escaping twice changes nothing. */
void escape_line(struct buffer *out, const char *text);

/* Gives a text escaped in that way. It replaces what `room` held, and lasts until that changes. */
const char *escaped_line(struct buffer *room, const char *text);

/* A JSON string with its quotes. A byte that isn't UTF-8 becomes the lone surrogate \udcHH, which
 * Python's os.fsencode turns back into that byte. */
void escape_json(struct buffer *out, const char *text);

/* A CSV cell: escaped as a line is, and in quotes if it has a comma or a quote. One that starts as
 * a formula does gets an apostrophe before it, so that no spreadsheet runs it. */
void escape_csv(struct buffer *out, const char *text);

/* The length of the UTF-8 character at `text`, with its code point; 0 if it is malformed. */
size_t utf8_decode(const char *text, uint32_t *code);

#endif
