#include "schema/posix.h"
#include "schema/process.h"
#include "schema/stdio.h"

enum { FILE_CLASS = STATS_IN_TICKS | STATS_NAMED_BY_TEXT };

STATS_DEFINE(posix_class, POSIX_COUNTERS, "posix", FILE_CLASS, "calls on a file's descriptors");
STATS_DEFINE(stdio_class, STDIO_COUNTERS, "stdio", FILE_CLASS, "calls on a file's streams");
STATS_DEFINE(process_class, PROCESS_COUNTERS, "process", STATS_NAMED_BY_TEXT, "a program's life");
STATS_DEFINE(mount_class, MOUNT_COUNTERS, "mount", STATS_NAMED_BY_TEXT, "a mounted file system");

const struct stats_class filesystem_class = {
    .name = "filesystem", .help = "the type of a mount", .flags = STATS_NAMED_BY_TEXT};
const struct stats_class system_class = {.name = "system",
                                         .help = "files under system prefixes, folded by prefix"};
