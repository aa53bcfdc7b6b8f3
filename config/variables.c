#include "config/variables.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

char *const *variables_all(void)
{
    static char *const none[] = {NULL};

    return environ && !getauxval(AT_SECURE) ? environ : none;
}

const char *variable_among(char *const *variables, const char *name)
{
    size_t length = strlen(name);

    for (char *const *entry = variables; *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return "";
}

const char *variable_value(const char *name)
{
    return variable_among(variables_all(), name);
}
