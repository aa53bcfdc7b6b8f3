#include "cli/run/environment.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/listing.h"
#include "cli/aside.h"
#include "cli/command.h"
#include "config/path_patterns.h"
#include "config/preload.h"
#include "transport/address.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool find_library(struct buffer *path)
{
    if (!command_add_prefix(path))
        return false;

    buffer_add_text(path, "/lib/" PROBES_FILE);
    if (access(buffer_text(path), R_OK) != 0) {
        command_error("can't find the probes: %s: %s", buffer_text(path), strerror(errno));
        return false;
    }
    return true;
}

static bool add_link_to(struct buffer *list, const char *library, const char *folder)
{
    if (strpbrk(folder, PRELOAD_SEPARATORS)) {
        command_error("can't preload %s: set IOTREE_SPOOL_DIR to a path without spaces or colons",
                      library);
        return false;
    }

    BUFFER_JOIN(list, folder, "/" PROBES_FILE);
    if (symlink(library, buffer_text(list)) != 0) {
        command_error("can't make the link %s: %s", buffer_text(list), strerror(errno));
        return false;
    }
    return true;
}

static bool start_list(struct buffer *list, const char *library, const char *folder)
{
    if (strpbrk(library, PRELOAD_SEPARATORS))
        return add_link_to(list, library, folder);

    buffer_add_text(list, library);
    return true;
}

static void add_users_libraries(struct buffer *list, const char *paths)
{
    for (; paths && *paths; paths = preload_next(paths)) {
        if (preload_length(paths) > 0 && !preload_starts_with(paths, PROBES_FILE)) {
            buffer_add_text(list, list->size ? ":" : "");
            buffer_add(list, paths, preload_length(paths));
        }
    }
}

static bool report_no_memory(void)
{
    command_error("can't set the program's environment: %s", strerror(ENOMEM));
    return false;
}

static bool set_variable(const char *name, struct buffer *value)
{
    const char *text = buffer_text(value);

    return (!value->failed && setenv(name, text, true) == 0) || report_no_memory();
}

static bool set_variables(struct buffer *list, const char *folder)
{
    add_users_libraries(list, getenv("LD_PRELOAD"));
    return (list->size ? set_variable("LD_PRELOAD", list) : unsetenv("LD_PRELOAD") == 0) &&
           (setenv(JOB_VARIABLE, folder, true) == 0 || report_no_memory());
}

bool environment_join_job(const char *folder, bool preloads)
{
    struct buffer library = {0};
    struct buffer list = {0};
    bool joined = find_library(&library) &&
                  (!preloads || start_list(&list, buffer_text(&library), folder)) &&
                  set_variables(&list, folder);

    buffer_free(&library);
    buffer_free(&list);
    return joined;
}

static void add_absolute(struct buffer *value, const char *path)
{
    path_add_absolute(value, path);

    /* A variable is trimmed when it is read, and "folder /" isn't. */
    if (span_trim(span_of(buffer_text(value))).length < value->size)
        buffer_add_char(value, '/');
}

/* Leaves `value` empty if the program would come to the same setting by itself. */
static void spell_setting(struct buffer *value, const struct setting *setting, const void *field,
                          const struct source *source, const char *here)
{
    bool is_relative = setting->type->is_path && *source->text && source->text[0] != '/';

    if (source->origin == ORIGIN_DEFAULT && !is_relative)
        return;

    if (setting->type->is_path)
        add_absolute(value, source->text);
    else if (setting->type == &destinations_type)
        destinations_spell(value, field, here);
    else if (setting->type->has_path_patterns && ((const struct text_list *)field)->count)
        path_patterns_spell(value, field);
    else
        buffer_add_text(value, source->text);
}

bool environment_pass_settings(struct settings *settings, struct sources *sources)
{
    char path[PATH_MAX];
    const char *here = getcwd(path, sizeof path) ? path : "";
    struct buffer value = {0};
    bool passed = sources->warned.size == 0 || set_variable(WARNED_VARIABLE, &sources->warned);

    for (size_t i = 0; passed && i < setting_count; i++) {
        const struct setting *setting = &setting_table[i];

        value.size = 0;
        spell_setting(&value, setting, setting_field(setting, settings), &sources->of[i], here);
        if (value.size > 0 || value.failed)
            passed = set_variable(setting->variable, &value);
    }

    buffer_free(&value);
    return passed;
}

/* Looking up the job's collectors. */

static bool write_address(const void *name, int fd)
{
    const struct addrinfo wanted = {.ai_socktype = SOCK_DGRAM};
    struct addrinfo *found;
    char number[INET6_ADDRSTRLEN];

    if (getaddrinfo(name, NULL, &wanted, &found) != 0 || !found)
        return false;

    const struct addrinfo *best = found;

    for (; found && best->ai_family != AF_INET; found = found->ai_next)
        if (found->ai_family == AF_INET)
            best = found;
    return getnameinfo(best->ai_addr, best->ai_addrlen, number, sizeof number, NULL, 0,
                       NI_NUMERICHOST) == 0 &&
           write(fd, number, strlen(number)) > 0;
}

const char *environment_ask_name_server(struct arena *memory, const char *name,
                                        uint64_t deadline_ns)
{
    struct buffer answer = {0};
    const char *number = aside_ask(write_address, name, deadline_ns, &answer)
                             ? arena_copy_string(memory, buffer_text(&answer))
                             : NULL;

    buffer_free(&answer);
    return number;
}

void environment_resolve_collectors(struct settings *settings)
{
    uint64_t deadline_ns = clock_steady_ns() + NAME_SERVER_PATIENCE_NS;

    for (size_t i = 0; i < settings->stats_dest.count; i++) {
        struct destination *to = (struct destination *)&settings->stats_dest.items[i];
        union address known;

        if (to->sink != SINK_UDP || address_find(&known, to->name, to->port))
            continue;

        const char *number = environment_ask_name_server(&settings->memory, to->name, deadline_ns);

        if (number)
            to->name = number;
    }
}
