/* The addresses on a collector's command line. */
#ifndef IOTREE_CLI_COLLECT_NETWORK_H
#define IOTREE_CLI_COLLECT_NETWORK_H

#include "transport/address.h"

enum { ENDPOINT_ROOM = INET6_ADDRSTRLEN + sizeof "[]:65535" };

/* IPv4 addresses are kept as IPv6 maps them, which is how a socket of both families gives them. */
struct subnet {
    struct in6_addr address;
    unsigned bits;
};

/* ADDRESS:PORT, [IPV6]:PORT, ADDRESS, :PORT or PORT. The address is loopback if it is left out. */
bool endpoint_parse(union address *address, const char *text, uint16_t default_port);
void endpoint_spell(const union address *address, char text[ENDPOINT_ROOM]);

/* ADDRESS or ADDRESS/BITS. */
bool subnet_parse(struct subnet *subnet, const char *text);
bool subnet_holds(const struct subnet *subnet, const union address *address);

#endif
