#include "config/path_patterns.h"

#include "base/affix.h"
#include "base/digits.h"
#include "base/listing.h"
#include "base/syscall.h"
#include "config/variables.h"

#include <fcntl.h>
#include <linux/limits.h>

static const char special[] = "*?[\\";

bool path_patterns_are_relative(const struct text_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (!strchr("/*", patterns->items[i][0]))
            return true;
    return false;
}

/* Replaces `path` by the kernel's name for it, if it is a folder. */
static bool resolve_folder(struct buffer *path)
{
    char link[sizeof "/proc/self/fd/" + DECIMAL_ROOM];
    long fd = SYSCALL(openat, AT_FDCWD, buffer_text(path), O_PATH | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0)
        return false;

    *put_decimal(stpcpy(link, "/proc/self/fd/"), (uint64_t)fd) = '\0';

    long length = buffer_reserve(path, PATH_MAX)
                      ? SYSCALL(readlinkat, AT_FDCWD, link, path->bytes, PATH_MAX)
                      : 0;

    SYSCALL(close, fd);
    if (length > 0)
        path->size = (size_t)length;
    return length > 0;
}

/* Adds a component without its backslashes. False if it is a pattern, and no plain name. */
static bool add_name(struct buffer *folder, const char *component, size_t length)
{
    buffer_add_char(folder, '/');
    for (size_t i = 0; i < length; i++) {
        if (component[i] == '\\' && i + 1 < length)
            i++;
        else if (strchr(special, component[i]))
            return false;
        buffer_add_char(folder, component[i]);
    }
    return true;
}

/* Moves the pattern's leading folders that exist into `folder`, and gives the rest. What is in
 * /proc depends on who asks. */
static const char *enter_folders(struct buffer *folder, const char *pattern)
{
    for (;;) {
        pattern += strspn(pattern, "/");

        size_t length = strcspn(pattern, "/");
        size_t before = folder->size;

        if (length == 0 || strcmp(buffer_text(folder), "/proc") == 0)
            return pattern;

        if (!add_name(folder, pattern, length) || !resolve_folder(folder)) {
            folder->size = before;
            return pattern;
        }
        pattern += length;
    }
}

static void add_literally(struct buffer *out, const char *path)
{
    for (; *path; path++) {
        if (*path == ',' || strchr(special, *path))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *path);
    }
}

static void add_components(struct buffer *out, const char *rest)
{
    for (size_t length; *rest; rest += length + (rest[length] == '/')) {
        length = strcspn(rest, "/");
        if (length > 1 || (length == 1 && *rest != '.')) {
            buffer_add_char(out, '/');
            buffer_add(out, rest, length);
        }
    }
}

/* The slash at its end is dropped when it is read, and keeps blanks before it from being dropped.
 */
static void spell_anchored(struct buffer *out, const char *pattern)
{
    bool is_in_home =
        (starts_with(pattern, "~/") || strcmp(pattern, "~") == 0) && *variable_value("HOME");
    struct buffer folder = {0};

    if (*pattern != '/') {
        path_add_absolute(&folder, is_in_home ? variable_value("HOME") : ".");
        resolve_folder(&folder);
    }
    pattern = enter_folders(&folder, pattern + is_in_home);

    if (folder.size > 1)
        add_literally(out, buffer_text(&folder));
    add_components(out, pattern);
    buffer_add_char(out, '/');
    buffer_free(&folder);
}

void path_patterns_spell(struct buffer *out, const struct text_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (i > 0)
            buffer_add_char(out, ',');
        if (patterns->items[i][0] == '*')
            buffer_add_text(out, patterns->items[i]);
        else
            spell_anchored(out, patterns->items[i]);
    }
}
