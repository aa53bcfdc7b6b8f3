#include "contrib/scorep/own_files.h"

#include "base/buffer.h"
#include "base/warn.h"

#include <iotree/iotree.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

/* Score-P gives the default directory its dated name only after the measurement. */
#define DEFAULT_DIRECTORY "scorep-measurement-tmp"

static void add_literally(struct buffer *pattern, const char *text)
{
    for (; *text; text++) {
        if (strchr("*?[\\", *text))
            buffer_add_char(pattern, '\\');
        buffer_add_char(pattern, *text);
    }
}

static void exclude(const char *folder, const char *name)
{
    struct buffer pattern = {0};

    add_literally(&pattern, folder);
    if (*name && strcmp(folder, "/") != 0)
        buffer_add_char(&pattern, '/');
    add_literally(&pattern, name);

    if (iotree_aggregate_exclude(buffer_text(&pattern)) != IOTREE_OK)
        WARN("no memory to keep Score-P's own I/O in ", folder, " out of its metrics");
    buffer_free(&pattern);
}

/* As the probes spell it: links are followed up to the last component, which needn't exist. */
static void exclude_entry(const char *path)
{
    char for_folder[PATH_MAX];
    char for_name[PATH_MAX];
    char folder[PATH_MAX];
    size_t size = strlen(path) + 1;

    /* Score-P can't use a path that fails here either. */
    if (size <= PATH_MAX && realpath(dirname(memcpy(for_folder, path, size)), folder))
        exclude(folder, basename(memcpy(for_name, path, size)));
}

/* Score-P reads an object's symbols and lines when one of its functions is first entered, which is
 * inside the caller's region. */
static int exclude_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    char program[PATH_MAX];

    (void)size;
    (void)unused;
    if (strchr(object->dlpi_name, '/'))
        exclude_entry(object->dlpi_name);
    else if (!*object->dlpi_name && realpath("/proc/self/exe", program))
        exclude(program, "");
    return 0;
}

void own_files_exclude(void)
{
    const char *directory = getenv("SCOREP_EXPERIMENT_DIRECTORY");

    exclude_entry(directory && *directory ? directory : DEFAULT_DIRECTORY);
    dl_iterate_phdr(exclude_object, NULL);
}
