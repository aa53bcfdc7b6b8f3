/* The node that says which program a tree is of, and how it ended. */
#ifndef IOTREE_IO_PROBES_LIFE_PROGRAM_H
#define IOTREE_IO_PROBES_LIFE_PROGRAM_H

#include "stats/node.h"
#include "stats/schema/process.h"

enum { LONGEST_COMMAND = 1024 };

/* Puts spaces for the NULs between the words of a command line, and gives it. */
const char *program_join_words(char *words, size_t length);

/* For each new spool, which gives the ids. NULL when there is no room, or without a lane. */
struct stats_node *program_begin(struct stats_lane *lane, const char *command,
                                 uint64_t start_unix_ns);

/* `status` is the exit status, or the signal. */
void program_end(enum process_ending ending, unsigned status);

#endif
