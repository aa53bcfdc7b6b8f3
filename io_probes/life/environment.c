#include "io_probes/life/environment.h"

#include "base/affix.h"
#include "base/listing.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "config/table.h"
#include "config/variables.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* The first can't be combined with -x. Up to release 4 there is the second, which can: it is where
 * the -x lines of a --tune file end up. */
#define FORWARDED "OMPI_MCA_mca_base_env_list"
#define FORWARDED_BY_FILE FORWARDED "_internal"

static bool is_entry_of(const char *entry, const char *name)
{
    return starts_with(entry, name) && entry[strlen(name)] == '=';
}

void environment_set(const char *name, const char *value)
{
    struct buffer entry = {0}; /* the environment keeps it */
    size_t count = 0;

    buffer_add_text(&entry, name);
    buffer_add_char(&entry, '=');
    strings_add(&entry, value);
    if (entry.failed)
        return;

    for (; environ && environ[count]; count++) {
        if (is_entry_of(environ[count], name)) {
            environ[count] = entry.bytes;
            return;
        }
    }

    char **entries = pages_map((count + 2) * sizeof *entries);
    if (!entries)
        return;

    for (size_t i = 0; i < count; i++)
        entries[i] = environ[i];
    entries[count] = entry.bytes;
    environ = entries;
}

void environment_add_arguments(struct buffer *arguments)
{
    listing_load(AT_FDCWD, "/proc/self/cmdline", arguments);
    buffer_text(arguments);
}

static bool has_option(const char *name)
{
    struct buffer arguments = {0};
    bool is_given = false;

    environment_add_arguments(&arguments);
    EACH_STRING (word, &arguments)
        is_given |= word[0] == '-' && strcmp(word + strspn(word, "-"), name) == 0;

    buffer_free(&arguments);
    return is_given;
}

/* By its file, since `mpirun` may be any MPI's. */
static bool is_program(const char *name)
{
    struct buffer path = {0};
    char *room = buffer_reserve(&path, PATH_MAX);
    long length = room ? SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", room, PATH_MAX) : 0;

    path.size = length > 0 ? (size_t)length : 0;

    bool is_it = strcmp(path_base(buffer_text(&path)), name) == 0;

    buffer_free(&path);
    return is_it;
}

/* NULL if this is not that launcher, or no list can be used without undoing the user's. */
static const char *list_to_extend(void)
{
    static const char *const launchers[] = {"mpi", "orterun", "prte", "oshrun", "shmemrun"};
    bool may_be_launcher = false;

    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        may_be_launcher |= starts_with(program_invocation_short_name, launchers[i]);
    if (!may_be_launcher)
        return NULL;

    bool is_old = is_program("orterun");

    if (!is_old && !is_program("prte") && !is_program("prterun"))
        return NULL;
    if (is_old && !has_option("tune") && !*variable_value("OMPI_MCA_mca_base_envar_file_prefix"))
        return FORWARDED_BY_FILE;
    return has_option("x") || has_option("app") ? NULL : FORWARDED;
}

void environment_reach_remote_ranks(void)
{
    const char *variable = list_to_extend();
    const char *delimiter = variable_value(FORWARDED "_delimiter");
    struct buffer list = {0};

    if (!variable)
        return;

    buffer_add_text(&list, variable_value(variable));
    for (char *const *entry = variables_all(); *entry; entry++) {
        if (!starts_with(*entry, SETTING_PREFIX) && !is_entry_of(*entry, "LD_PRELOAD"))
            continue;

        if (list.size > 0)
            buffer_add_text(&list,
                            *delimiter && strcmp(variable, FORWARDED) == 0 ? delimiter : ";");
        buffer_add(&list, *entry, strcspn(*entry, "="));
    }

    if (!list.failed)
        environment_set(variable, buffer_text(&list));
    buffer_free(&list);
}
