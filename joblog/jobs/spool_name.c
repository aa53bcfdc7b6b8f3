#include "joblog/jobs/spool_name.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const suffixes[SPOOL_KINDS] = {
    [SPOOL_COUNTERS] = ".spool",  [SPOOL_NOTE] = ".logged",         [SPOOL_LOST] = ".lost",
    [SPOOL_REMOVAL] = ".removal", [SPOOL_SKIPPED] = SKIPPED_SUFFIX,
};

void spool_name_format(const struct spool_name *name, char text[SPOOL_NAME_ROOM])
{
    snprintf(text, SPOOL_NAME_ROOM, "%d-%020" PRIu64 "%s", name->pid, name->start_ns,
             suffixes[name->kind]);
}

bool spool_name_parse(struct spool_name *name, const char *text)
{
    char again[SPOOL_NAME_ROOM];
    char *rest;

    *name = (struct spool_name){.pid = (pid_t)strtol(text, &rest, 10)};
    if (*rest == '-')
        name->start_ns = strtoull(rest + 1, &rest, 10);
    for (int kind = 0; kind < SPOOL_KINDS; kind++)
        if (strcmp(rest, suffixes[kind]) == 0)
            name->kind = kind;

    spool_name_format(name, again);
    return strcmp(text, again) == 0;
}
