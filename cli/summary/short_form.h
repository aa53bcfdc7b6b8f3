/* The short form of `iotree summary`, which `iotree run` prints as it ends. */
#ifndef IOTREE_CLI_SUMMARY_SHORT_FORM_H
#define IOTREE_CLI_SUMMARY_SHORT_FORM_H

#include <stdio.h>

/* Prints about ten lines on a log and gives 0; or says on stderr why it can't, and gives 1. */
int summary_print_brief(FILE *out, const char *log_path);

#endif
