#include "config/variables.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

char *const *variables_all(void)
{
    static char *const none[] = {NULL};

    return environ && !getauxval(AT_SECURE) ? environ : none;
}

const char *variable_value(const char *name)
{
    size_t length = strlen(name);

    for (char *const *entry = variables_all(); *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return "";
}
