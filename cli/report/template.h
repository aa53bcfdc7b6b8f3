/* Fills the two gaps of a page (cli/page/page.cmake): one for viewers that run no scripts, and one
 * for the data. A lack of memory is left in the page's buffer. */
#ifndef IOTREE_CLI_REPORT_TEMPLATE_H
#define IOTREE_CLI_REPORT_TEMPLATE_H

#include "base/json.h"

/* Adds the template up to the first gap, which paragraphs may then fill. */
void template_begin(struct buffer *page, const char *template);
void template_add_paragraph(struct buffer *page, const char *text);

/* Adds the rest with the data, which is borrowed. */
void template_end(struct buffer *page, const char *template, json_object *data);

#endif
