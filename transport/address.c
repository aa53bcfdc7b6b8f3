#include "transport/address.h"

#include "base/buffer.h"

#include <arpa/inet.h>
#include <strings.h>

static const char blanks[] = " \t\r";

bool address_from_number(union address *address, const char *text, uint16_t port)
{
    memset(address, 0, sizeof *address);
    if (inet_pton(AF_INET, text, &address->v4.sin_addr) == 1)
        address->any.sa_family = AF_INET;
    else if (inet_pton(AF_INET6, text, &address->v6.sin6_addr) == 1)
        address->any.sa_family = AF_INET6;
    else
        return false;

    address->v4.sin_port = htons(port);
    return true;
}

/* The line's first word, if a later one is the name. */
static const char *number_of(char *line, const char *name)
{
    char *rest = NULL;

    line[strcspn(line, "#")] = '\0';

    const char *number = strtok_r(line, blanks, &rest);

    for (const char *word; number && (word = strtok_r(NULL, blanks, &rest));)
        if (strcasecmp(word, name) == 0)
            return number;
    return NULL;
}

bool address_from_hosts(union address *address, char *hosts, const char *name, uint16_t port)
{
    memset(address, 0, sizeof *address);
    for (char *line; address->any.sa_family != AF_INET && (line = strsep(&hosts, "\n"));) {
        const char *number = number_of(line, name);
        union address listed;

        if (number && address_from_number(&listed, number, port) &&
            (!address->any.sa_family || listed.any.sa_family == AF_INET))
            *address = listed;
    }
    return address->any.sa_family != 0;
}

bool address_find(union address *address, const char *host, uint16_t port)
{
    struct buffer hosts = {0};

    if (address_from_number(address, host, port))
        return true;

    bool found = buffer_add_file(&hosts, "/etc/hosts") == 0 && *buffer_text(&hosts) &&
                 address_from_hosts(address, hosts.bytes, host, port);

    buffer_free(&hosts);
    return found;
}
