#include "io_probes/life/heritage.h"

#include "base/affix.h"
#include "base/digits.h"
#include "base/listing.h"
#include "config/preload.h"
#include "config/quantity.h"
#include "config/table.h"
#include "config/variables.h"
#include "io_probes/interpose.h"
#include "joblog/jobs/folder.h"
#include "runtime/runtime.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="

/* Its value is ":NAME:NAME:" for the variables that were added, and has this among them if the
 * library was put before a list of the program's own. Then, for each phase that the new program
 * starts in, come a newline, the length of its name, a space and the name. */
#define MARKER RESTORED_VARIABLE "="
#define PREFIXED "+"

/* Constant once `is_kept` is set. */
static const char *library;
static struct buffer own_variables;
static bool is_kept;

/* Builds an environment, or while `entries` is NULL measures it. */
struct builder {
    char **entries;
    char *text;
    size_t count;
    size_t text_size;
};

static size_t name_length(const char *entry)
{
    return strcspn(entry, "=");
}

/* The last that has the same name, which is the one that the loader takes. */
static char *const *find(char *const *variables, const char *entry)
{
    size_t length = name_length(entry) + 1;
    char *const *found = NULL;

    for (; variables && *variables; variables++)
        if (**variables == *entry && strncmp(*variables, entry, length) == 0)
            found = variables;
    return found;
}

static bool lists_library(char *const *preload)
{
    for (const char *path = preload ? *preload + strlen(PRELOAD) : ""; *path;
         path = preload_next(path))
        if (preload_starts_with(path, path_base(library)))
            return true;
    return false;
}

static void add_entry(struct builder *builder, char *entry)
{
    if (builder->entries)
        builder->entries[builder->count] = entry;
    builder->count++;
}

static void add_bytes(struct builder *builder, const char *bytes, size_t size)
{
    if (builder->entries)
        memcpy(builder->text + builder->text_size, bytes, size);
    builder->text_size += size;
}

static void add_text(struct builder *builder, const char *text)
{
    add_bytes(builder, text, strlen(text));
}

static void begin_entry(struct builder *builder, const char *text)
{
    add_entry(builder, builder->entries ? builder->text + builder->text_size : NULL);
    add_text(builder, text);
}

static void end_entry(struct builder *builder)
{
    add_bytes(builder, "", 1);
}

static void add_without_library(struct builder *builder, const char *preload)
{
    bool has_begun = false;

    for (const char *path = preload + strlen(PRELOAD); *path; path = preload_next(path)) {
        size_t length = preload_length(path);

        if (length == 0 || preload_starts_with(path, path_base(library)))
            continue;

        if (has_begun)
            add_text(builder, ":");
        else
            begin_entry(builder, PRELOAD);
        add_bytes(builder, path, length);
        has_begun = true;
    }
    if (has_begun)
        end_entry(builder);
}

/* `preload` may be NULL. */
static void add_with_library(struct builder *builder, const char *preload)
{
    begin_entry(builder, PRELOAD);
    add_text(builder, library);
    if (preload) {
        add_text(builder, ":");
        add_text(builder, preload + strlen(PRELOAD));
    }
    end_entry(builder);
}

static void add_phases(struct builder *builder, const struct phase *phase)
{
    char length[DECIMAL_ROOM + 3] = "\n";

    if (!phase)
        return;

    add_phases(builder, phase->outer);
    stpcpy(put_decimal(length + 1, strlen(phase->name)), " ");
    add_text(builder, length);
    add_text(builder, phase->name);
}

static void add_missing(struct builder *builder, char *const *variables, char *const *preload,
                        const struct phase *phase)
{
    size_t given = builder->count;

    if (!preload)
        add_with_library(builder, NULL);
    EACH_STRING (entry, &own_variables) {
        if (!find(variables, entry)) {
            begin_entry(builder, entry);
            end_entry(builder);
        }
    }

    /* An even number of entries is added: see fill_gap. */
    do {
        begin_entry(builder, MARKER ":");
        if (!lists_library(preload))
            add_text(builder, preload ? PREFIXED ":" : "LD_PRELOAD:");
        EACH_STRING (entry, &own_variables) {
            if (!find(variables, entry)) {
                add_bytes(builder, entry, name_length(entry));
                add_text(builder, ":");
            }
        }
        add_phases(builder, phase);
        end_entry(builder);
    } while ((builder->count - given) % 2);
}

static void build(struct builder *builder, char *const *variables, struct heritage heritage)
{
    char *const *preload = find(variables, PRELOAD);

    for (char *const *entry = variables; entry && *entry; entry++) {
        if (entry == preload && heritage.change == HERITAGE_WITHHOLD)
            add_without_library(builder, *entry);
        else if (entry == preload && !lists_library(preload))
            add_with_library(builder, *entry);
        else
            add_entry(builder, *entry);
    }

    if (heritage.change == HERITAGE_RESTORE)
        add_missing(builder, variables, preload, heritage.phase);
    add_entry(builder, NULL);
}

static bool needs(char *const *variables, struct heritage heritage)
{
    if (heritage.change == HERITAGE_KEEP || !FOLLOW(is_kept))
        return false;

    bool is_listed = lists_library(find(variables, PRELOAD));

    if (heritage.change == HERITAGE_WITHHOLD)
        return is_listed;
    if (runtime_settings.disable || strpbrk(library, PRELOAD_SEPARATORS))
        return false;
    return heritage.phase || !is_listed ||
           (*runtime_settings.job && !find(variables, JOB_VARIABLE "="));
}

size_t heritage_measure(char *const *variables, struct heritage heritage)
{
    struct builder measure = {0};

    if (!needs(variables, heritage))
        return 0;

    build(&measure, variables, heritage);
    return measure.count + measure.text_size / sizeof(char *) + 1;
}

void heritage_build(char *const *variables, struct heritage heritage, char **room)
{
    struct builder measure = {0};

    build(&measure, variables, heritage);
    build(&(struct builder){room, (char *)(room + measure.count), 0, 0}, variables, heritage);
}

static bool is_out_of_reach(long result)
{
    return result == -EACCES || result == -ENOENT || result == -ENOTDIR;
}

/* faccessat judges by the real ids and without capabilities, as a new program will be judged. */
bool heritage_library_is_in_reach(void)
{
    return !FOLLOW(is_kept) || !is_out_of_reach(SYSCALL(faccessat, AT_FDCWD, library, R_OK));
}

int heritage_job_obstacle(bool after_exec)
{
    const char *job = FOLLOW(is_kept) ? runtime_settings.job : "";

    if (!*job)
        return 0;

    long result = !after_exec && SYSCALL(geteuid) != SYSCALL(getuid)
                      ? SYSCALL(faccessat2, AT_FDCWD, job, W_OK, AT_EACCESS)
                      : SYSCALL(faccessat, AT_FDCWD, job, W_OK);

    if (result == -ENOENT && job_folder_await(job))
        return 0;
    return is_out_of_reach(result) || result == -EROFS ? (int)-result : 0;
}

/* Both are kept beside the settings, so that they take no pages of their own. */
static void keep(void)
{
    struct buffer texts = {0};

    if (*own_object_path())
        path_add_absolute(&texts, own_object_path());
    buffer_add_char(&texts, '\0');

    size_t library_size = texts.size;

    for (char *const *entry = variables_all(); *entry; entry++)
        if (starts_with(*entry, SETTING_PREFIX) && !starts_with(*entry, MARKER) &&
            strchr(*entry, '='))
            strings_add(&texts, *entry);

    char *kept =
        texts.failed ? NULL : arena_copy_text(&runtime_settings.memory, texts.bytes, texts.size);

    if (kept && *kept && runtime_settings.job) {
        library = kept;
        own_variables =
            (struct buffer){.bytes = kept + library_size, .size = texts.size - library_size};
        PUBLISH(is_kept, true);
    }
    buffer_free(&texts);
}

static bool is_among(const char *names, const char *entry)
{
    size_t length = name_length(entry);

    for (; *(names = names + strcspn(names, ":\n")) == ':'; names++)
        if (strncmp(names + 1, entry, length) == 0 && names[1 + length] == ':')
            return true;
    return false;
}

/* Some runtimes, such as Go's, look for the auxiliary vector right after the environment. */
static void fill_gap(char **first, char *const *last)
{
    bool fits_pairs = (last - first + 1) % 2 == 0;

    for (; first <= last; first++)
        *first = fits_pairs ? (char *)AT_IGNORE : NULL;
}

static void hide(const char *names)
{
    char *const *preload = find(environ, PRELOAD);
    char *rest = preload && is_among(names, PREFIXED) ? strchr(*preload, ':') : NULL;
    char **kept = environ;
    char **entry = environ;

    if (rest)
        memmove(*preload + strlen(PRELOAD), rest + 1, strlen(rest));

    for (; *entry; entry++)
        if (!starts_with(*entry, MARKER) && !is_among(names, *entry))
            *kept++ = *entry;
    *kept = NULL;
    fill_gap(kept + 1, entry);
}

static void enter_phases(const char *names)
{
    for (const char *at = strchrnul(names, '\n'); *at == '\n';) {
        struct span digits = {at + 1, strcspn(at + 1, " ")};
        const char *name = digits.start + digits.length;
        uint64_t length;

        if (!*name++ || !quantity_whole(digits, strlen(name), &length))
            return;
        phase_inherit(name, length);
        at = name + length;
    }
}

/* The settings are read first, and with them a job is chosen. */
__attribute__((constructor)) static void inherit(void)
{
    char *const *marker = find(variables_all(), MARKER);
    const char *names = marker ? *marker + strlen(MARKER) : NULL;

    if (runtime_start() && names)
        enter_phases(names);
    keep();
    if (names)
        hide(names);
}
