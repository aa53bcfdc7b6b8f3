#include "base/prefix.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>

bool prefix_add(struct buffer *path)
{
    char self[PATH_MAX];

    if (!realpath("/proc/self/exe", self) && !realpath((const char *)getauxval(AT_EXECFN), self))
        return false;

    buffer_add_text(path, dirname(dirname(self)));
    return true;
}
