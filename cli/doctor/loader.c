/* Asks the loader what a file links, as ldd does. */
#include "base/clock.h"
#include "base/listing.h"
#include "cli/aside.h"
#include "cli/doctor/doctor.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PATIENCE_NS (5 * NS_PER_SECOND)

static const char *own_loader(void)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if (map->l_addr == _r_debug.r_ldbase)
            return map->l_name;
    return "";
}

const char *loader_of(struct span file)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.start;

    for (size_t i = 0; file.length >= sizeof *header && i < header->e_phnum; i++) {
        size_t at = header->e_phoff + i * sizeof(Elf64_Phdr);
        Elf64_Phdr segment;

        if (at > file.length - sizeof segment)
            break;

        memcpy(&segment, file.start + at, sizeof segment);
        if (segment.p_type == PT_INTERP && segment.p_offset < file.length &&
            memchr(file.start + segment.p_offset, '\0', file.length - segment.p_offset))
            return file.start + segment.p_offset;
    }
    return NULL;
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
