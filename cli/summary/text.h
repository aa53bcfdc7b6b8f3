/* An analysis's document (joblog/analysis/document.h) as text. These read nothing but the document,
 * so the screen has no figure that `--json` lacks. */
#ifndef IOTREE_CLI_SUMMARY_TEXT_H
#define IOTREE_CLI_SUMMARY_TEXT_H

#include "base/json.h"

#include <stdio.h>

typedef void summary_form(struct buffer *text, json_object *document);

/* A screen has about 24 lines of 100 columns, and a brief about 10. The full form is the screen
 * with nothing left out, and with more tables. */
summary_form summary_as_screen, summary_as_brief, summary_in_full;

/* A line for each thing that the totals leave out; nothing if they are whole. */
summary_form summary_notes;

/* The processes of a log with a trailer, and else its ranks. */
uint64_t summary_process_count(const json_object *document);

/* Prints a form of a log and gives 0; or says on stderr why it can't, and gives 1. */
int summary_print(FILE *out, const char *log_path, summary_form *form);

#endif
