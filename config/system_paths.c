#include "config/system_paths.h"

#include "base/compiler.h"
#include "config/glob.h"

static const char *const system_prefixes[] = {"/usr", "/proc",  "/sys", "/etc", "/dev",  "/opt",
                                              "/var", "/lib64", "/lib", "/bin", "/sbin", "/boot"};

/* Places for users' data, though they lie under those. The last is Cray's burst buffer. */
static const char *const scratch_folders[] = {"/dev/shm", "/var/tmp", "/var/opt/cray/dws/mounts"};

/* Every call by name comes here, and an absolute path's first letter rules out most folders. */
static const char *first_holder(const char *const *folders, size_t count, const char *path)
{
    if (path[0] != '/')
        return NULL;

    for (size_t i = 0; i < count; i++)
        if (path[1] == folders[i][1] && path_is_within(path, folders[i]))
            return folders[i];
    return NULL;
}

const char *patterns_first_match(const struct text_list *patterns, const char *path)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (glob_covers_path(patterns->items[i], path))
            return patterns->items[i];
    return NULL;
}

static bool is_in_first_directory(const char *path, const char *prefix, const char *first_directory)
{
    return strlen(first_directory) > strlen(prefix) && path_is_within(path, first_directory) &&
           strcmp(prefix, "/proc") != 0 && strcmp(prefix, "/sys") != 0;
}

const char *system_prefix_of(const char *path, const struct settings *settings,
                             const char *first_directory)
{
    const char *prefix = patterns_first_match(&settings->exclude, path);

    if (!prefix) {
        prefix = first_holder(system_prefixes, COUNT_OF(system_prefixes), path);
        if (!prefix || first_holder(scratch_folders, COUNT_OF(scratch_folders), path) ||
            is_in_first_directory(path, prefix, first_directory))
            return NULL;
    }
    return patterns_first_match(&settings->include, path) ? NULL : prefix;
}
