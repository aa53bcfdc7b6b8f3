/* The blocks of --total, --file and --perf, which follow a module's rows. */
#ifndef IOTREE_CLI_PARSE_SUMS_H
#define IOTREE_CLI_PARSE_SUMS_H

#include "cli/parse/parts.h"
#include "joblog/darshan/accumulator.h"

/* Scripts read these lines, so their keys and order are darshan-parser's. */
void parse_print_sums(struct parsing *parsing, const struct accumulator *accumulator);

#endif
