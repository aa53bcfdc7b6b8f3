/* Asks the loader what a file links, as ldd does. */
#include "base/listing.h"
#include "cli/aside.h"
#include "cli/doctor/doctor.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *own_loader(void)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if (map->l_addr == _r_debug.r_ldbase)
            return map->l_name;
    return "";
}

static bool become_loader(const void *question, int fd)
{
    const struct load *load = question;
    const char *loader = load->loader ? load->loader : own_loader();

    dup2(fd, STDOUT_FILENO);
    dup2(fd, STDERR_FILENO);
    setenv("LD_PRELOAD", load->preload ? load->preload : "", true);
    execl(loader, loader, "--list", load->path, NULL);
    dprintf(fd, "%s: %s\n", loader, strerror(errno));
    return false;
}

/* A library's line is "\tNAME => PATH (ADDRESS)" or "\tPATH (ADDRESS)". Only complaints don't start
 * with a tab. */
bool loader_list(const struct load *load, struct buffer *libraries)
{
    struct buffer answer = {0};
    const char *complaint = NULL;

    aside_ask(become_loader, load, clock_steady_ns() + PATIENCE_NS, &answer);
    if (!*buffer_text(&answer))
        complaint = "the loader doesn't answer";

    for (char *rest = answer.bytes, *line; !complaint && (line = strsep(&rest, "\n")) && *line;) {
        char *arrow = strstr(line, " => ");
        char *address = strrchr(line, '(');

        if (*line != '\t' || (arrow && !address)) {
            complaint = line + strspn(line, "\t");
        } else if (address && strchr(line, '/')) {
            address[-1] = '\0';
            strings_add(libraries, arrow ? arrow + strlen(" => ") : line + 1);
        }
    }

    if (complaint) {
        libraries->size = 0;
        buffer_add_text(libraries, complaint);
    }
    buffer_free(&answer);
    return !complaint;
}
