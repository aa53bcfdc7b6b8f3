#include "base/birth.h"

#include "base/file.h"

#include <string.h>

/* As proc(5) numbers them. */
enum { STATE_FIELD = 3, THREADS_FIELD = 20, START_FIELD = 22 };

/* A process whose first thread has ended doesn't tell, and passes for stopped while it lives. */
bool birth_is_stopped(const char *path)
{
    char text[64];
    const char *field = file_read_text(path, text, sizeof text) ? strrchr(text, ')') : NULL;

    if (!field || strlen(field) < 3)
        return true;
    return field[2] == 'T' || field[2] == 't' || (field[2] == 'Z' && birth_read(path));
}

uint64_t birth_read(const char *path)
{
    char text[512];
    const char *field = file_read_text(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    uint64_t ticks = 0;

    if (!field || strlen(field) < 3)
        return 0;

    /* A process whose first thread has ended looks dead, but has more threads. */
    int first_has_ended = field[2] == 'Z' || field[2] == 'X';

    for (int number = STATE_FIELD; number <= START_FIELD; number++) {
        field = strchr(field + 1, ' ');
        if (!field || (number == THREADS_FIELD && first_has_ended && strncmp(field, " 1 ", 3) == 0))
            return 0;
    }

    while (*++field >= '0' && *field <= '9')
        ticks = ticks * 10 + (uint64_t)(*field - '0');
    return ticks + 1;
}
