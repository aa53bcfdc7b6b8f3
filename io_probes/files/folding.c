#include "io_probes/files/folding.h"

#include "config/glob.h"
#include "io_probes/files/path.h"
#include "os/syscall.h"
#include "runtime/runtime.h"

static const char *const system_prefixes[] = {"/usr", "/proc",  "/sys", "/etc", "/dev",  "/opt",
                                              "/var", "/lib64", "/lib", "/bin", "/sbin", "/boot"};

/* Places for users' data, though they lie under those. The last is Cray's burst buffer. */
static const char *const scratch_folders[] = {"/dev/shm", "/var/tmp", "/var/opt/cray/dws/mounts"};

static char first_directory[PATH_MAX];

static const char *first_holder(const char *const *folders, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++)
        if (path_is_within(path, folders[i]))
            return folders[i];
    return NULL;
}

static const char *first_match(const struct text_list *patterns, const char *path)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (glob_covers_path(patterns->items[i], path))
            return patterns->items[i];
    return NULL;
}

void folding_start(void)
{
    if (!first_directory[0])
        SYSCALL(getcwd, first_directory, sizeof first_directory);
}

static bool is_in_first_directory(const char *path, const char *prefix)
{
    return strlen(first_directory) > strlen(prefix) && path_is_within(path, first_directory) &&
           strcmp(prefix, "/proc") != 0 && strcmp(prefix, "/sys") != 0;
}

const char *folding_prefix(const char *path)
{
    const char *prefix = first_match(&runtime_settings.exclude, path);

    if (!prefix) {
        prefix = first_holder(system_prefixes, COUNT_OF(system_prefixes), path);
        if (!prefix || first_holder(scratch_folders, COUNT_OF(scratch_folders), path) ||
            is_in_first_directory(path, prefix))
            return NULL;
    }
    return first_match(&runtime_settings.include, path) ? NULL : prefix;
}
