/* The command line of `iotree collect`. */
#ifndef IOTREE_CLI_COLLECT_OPTIONS_H
#define IOTREE_CLI_COLLECT_OPTIONS_H

#include "cli/collect/intake.h"

struct options {
    union address listeners[MOST_LISTENERS];
    size_t listener_count;
    union address http; /* all zeros for none */
    struct registry_rules rules;
    bool only_helps;
};

/* Fills in both, or prints the help or an error. Gives an exit status. */
int options_read(int argc, char **argv, struct options *options, struct intake *intake);

#endif
