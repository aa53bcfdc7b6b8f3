/* An IPv4 or IPv6 address with its port, found without a name server, malloc or stdio. */
#ifndef IOTREE_TRANSPORT_ADDRESS_H
#define IOTREE_TRANSPORT_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>

/* All zeros is none. The port lies at the same place in both families. */
union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static inline socklen_t address_size(const union address *address)
{
    return address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
}

bool address_from_number(union address *address, const char *text, uint16_t port);

/* From the text of a hosts file, which it cuts into words. IPv4 is preferred, since that is what a
 * receiver listens on unless it is told otherwise. */
bool address_from_hosts(union address *address, char *hosts, const char *name, uint16_t port);

/* A number, or a name in /etc/hosts. */
bool address_find(union address *address, const char *host, uint16_t port);

#endif
