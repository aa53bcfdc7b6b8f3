/* The page on a tree of logs. It shows the index's answers, which site_page/data.d.ts lists. */
#ifndef IOTREE_CLI_REPORT_SITE_H
#define IOTREE_CLI_REPORT_SITE_H

#include "cli/jobs/asking.h"

/* Gives the exit status, having said what went wrong. */
int site_make_page(struct buffer *page, struct asking *asking, const char *folder);

#endif
