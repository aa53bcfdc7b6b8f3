#include "schema/mpiio.h"
#include "schema/posix.h"
#include "schema/process.h"
#include "schema/stdio.h"

enum { FILE_CLASS = STATS_IN_TICKS | STATS_NAMED_BY_TEXT | STATS_BY_PERIOD };

STATS_DEFINE(posix_class, POSIX_COUNTERS, "posix", FILE_CLASS, "calls on a file's descriptors");
STATS_DEFINE(stdio_class, STDIO_COUNTERS, "stdio", FILE_CLASS, "calls on a file's streams");
STATS_DEFINE(mpiio_class, MPIIO_COUNTERS, "mpiio", FILE_CLASS, "MPI-IO calls on a file");
STATS_DEFINE(rank_class, RANK_NODE_COUNTERS, "rank", 0, "a process's place in an MPI job");
STATS_DEFINE(epoch_class, EPOCH_COUNTERS, "epoch", STATS_NAMED_BY_TEXT, "a phase with its own log");
STATS_DEFINE(process_class, PROCESS_COUNTERS, "process", STATS_NAMED_BY_TEXT, "a program's life");
STATS_DEFINE(mount_class, MOUNT_COUNTERS, "mount", STATS_NAMED_BY_TEXT, "a mounted file system");

const struct stats_class filesystem_class = {
    .name = "filesystem", .help = "the type of a mount", .flags = STATS_NAMED_BY_TEXT};
const struct stats_class system_class = {.name = "system",
                                         .help = "files under system prefixes, folded by prefix"};
const struct stats_class hint_class = {
    .name = "hint", .help = "an MPI-IO hint that the program gave", .flags = STATS_NAMED_BY_TEXT};
