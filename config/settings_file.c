#include "config/settings_file.h"

#include "base/file.h"
#include "base/syscall.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 1 << 20 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

const char *settings_file_load(struct settings_file *file, const char *path)
{
    struct stat status = {0};
    int error = (int)-SYSCALL(newfstatat, AT_FDCWD, path, &status);

    if (error)
        return file_error_text(error);

    /* Every process reads it: a pipe would hang one, or eat the program's input. */
    if (!S_ISREG(status.st_mode))
        return strcmp(path, "/dev/null") == 0 ? NULL : "it is not a regular file";
    if (status.st_size > LARGEST_FILE)
        return "it is larger than 1 MiB";
    if ((error = buffer_add_file(&file->bytes, path)))
        return file_error_text(error);

    const char *text = buffer_text(&file->bytes);

    if (strlen(text) != file->bytes.size)
        return "it is binary or UTF-16: save it as UTF-8 text";
    file->rest = span_of(text);
    return NULL;
}

static struct span take_line(struct settings_file *file)
{
    struct span line = {file->rest.start, span_until(file->rest, "\r\n")};
    const char *end = line.start + line.length;
    size_t ending = end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0';

    file->rest = span_after(file->rest, line.length + ending);
    file->line++;

    /* On any line, since files get joined. */
    span_take(&line, byte_order_mark);
    return span_trim(line);
}

/* As in a shell, a # starts a comment only after a blank and outside quotes. */
static const char *read_value(struct span text, struct span *value)
{
    char quote = '\0';
    char last = '=';
    size_t length = 0;

    for (; length < text.length; length++) {
        char c = text.start[length];

        if (!quote && c == '#' && (last == ' ' || last == '\t'))
            break;
        if (c == quote)
            quote = '\0';
        else if (!quote && (c == '"' || c == '\'') && strchr("=,: \t", last))
            quote = c;
        last = c;
    }

    *value = span_bare((struct span){text.start, length});
    return quote ? "its quote is never closed" : NULL;
}

bool settings_file_next(struct settings_file *file, struct settings_entry *entry)
{
    while (file->rest.length > 0) {
        struct span line = take_line(file);

        if (line.length == 0 || line.start[0] == '#' || line.start[0] == ';')
            continue;

        *entry = (struct settings_entry){.text = line};
        if (!span_take(&line, "export "))
            span_take(&line, "export\t");

        size_t equals = span_until(line, "=");

        entry->key = span_trim((struct span){line.start, equals});
        if (equals == 0 || equals == line.length)
            entry->problem = "expected KEY=VALUE";
        else
            entry->problem = read_value(span_after(line, equals + 1), &entry->value);
        return true;
    }
    return false;
}
