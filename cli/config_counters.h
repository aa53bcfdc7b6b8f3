/* `iotree config --counters`: the tables of the classes that the probes count. */
#ifndef IOTREE_CLI_CONFIG_COUNTERS_H
#define IOTREE_CLI_CONFIG_COUNTERS_H

#include <stdbool.h>

/* Prints them on stdout, in columns or as docs/counters.md has them. Gives the exit status. */
int config_print_counters(bool markdown);

#endif
