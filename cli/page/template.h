/* Fills the two gaps of a page (page.cmake): one for viewers that run no scripts, and one
 * for the data. A lack of memory is left in the page's buffer. */
#ifndef IOTREE_CLI_PAGE_TEMPLATE_H
#define IOTREE_CLI_PAGE_TEMPLATE_H

#include "base/json.h"

/* What a page may weigh. */
enum { LARGEST_PAGE = 4900000 };

/* Escapes every text in a value as for a terminal, so that a page shows what the commands print. */
void template_escape(json_object *value);

/* Adds the template up to the first gap, which paragraphs may then fill. */
void template_begin(struct buffer *page, const char *template);
void template_add_paragraph(struct buffer *page, const char *text);

/* Adds the rest with the data, which is borrowed. */
void template_end(struct buffer *page, const char *template, json_object *data);

#endif
