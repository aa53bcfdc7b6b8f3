#include "config/code_paths.h"

#include "base/affix.h"
#include "base/compiler.h"
#include "base/listing.h"

bool path_is_library(const char *path)
{
    const char *version = strstr(path_base(path), ".so.");

    return ends_with(path, ".so") || (version && version[4] >= '0' && version[4] <= '9');
}

bool path_is_module(const char *path)
{
    static const char *const endings[] = {".py", ".pyc", ".pm",          ".jar",
                                          ".ji", ".egg", "/__pycache__", "/pyvenv.cfg"};

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(path, endings[i]))
            return true;
    return path_is_library(path) || strstr(path, "/__pycache__/");
}

bool path_is_in_environment(const char *path)
{
    static const char *const folders[] = {
        "site-packages", "dist-packages", "conda-meta",      "node_modules",   "site-library",
        "lib/R/library", "lib/perl5",     "lib/python3",     "lib64/python3",  "lib/python2",
        "lib/pypy3",     "lib/julia",     ".julia/packages", ".julia/compiled"};

    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        for (size_t i = 0; i < COUNT_OF(folders); i++) {
            size_t length = strlen(folders[i]);

            /* A version may follow, as in lib/python3.12 and lib/python312.zip. */
            if (slash[1] == *folders[i] && starts_with(slash + 1, folders[i]) &&
                strchr("/.0123456789", slash[1 + length]))
                return true;
        }
    }
    return false;
}

bool path_is_installed(const char *path)
{
    static const char *const folders[] = {
        "/lib",         "/lib64",         "/usr/lib",   "/usr/lib64",
        "/usr/include", "/usr/local/lib", "/usr/share", "/usr/local/src/conda"};

    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (path_is_within(path, folders[i]))
            return true;
    return path_is_in_environment(path);
}

static bool is_among(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

bool program_is_shell(const char *program)
{
    static const char *const shells[] = {"sh",  "bash", "dash", "ash",  "busybox", "zsh",
                                         "ksh", "mksh", "csh",  "tcsh", "fish",    "ksh93"};

    return is_among(shells, COUNT_OF(shells), program);
}

bool program_takes_code_as_data(const char *program)
{
    static const char *const tools[] = {
        "cp", "mv",  "rm",   "ls",  "du",  "find",  "stat",  "cat",    "grep",      "rg",
        "wc", "tar", "cpio", "zip", "git", "rsync", "chmod", "md5sum", "sha256sum", "mksquashfs"};

    return is_among(tools, COUNT_OF(tools), program);
}
