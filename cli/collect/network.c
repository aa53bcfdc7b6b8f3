#include "cli/collect/network.h"

#include "config/quantity.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

enum { ADDRESS_BITS = 128, IPV4_BITS = 32 };

static bool copy_span(char host[NI_MAXHOST], struct span text)
{
    if (text.length >= NI_MAXHOST)
        return false;

    *(char *)mempcpy(host, text.start, text.length) = '\0';
    return true;
}

bool endpoint_parse(union address *address, const char *text, uint16_t default_port)
{
    struct span rest = span_of(text);
    uint64_t port = default_port;
    char host[NI_MAXHOST];

    if (quantity_whole(rest, UINT16_MAX, &port))
        return address_from_number(address, "127.0.0.1", (uint16_t)port);
    if (address_from_number(address, text, default_port))
        return true;

    bool is_bracketed = span_take(&rest, "[");
    struct span name = {rest.start, span_until(rest, is_bracketed ? "]" : ":")};

    port = default_port;
    rest = span_after(rest, name.length);
    if (!*text || !copy_span(host, name) || (is_bracketed && !span_take(&rest, "]")))
        return false;
    if (rest.length > 0 && !(span_take(&rest, ":") && quantity_whole(rest, UINT16_MAX, &port)))
        return false;
    return address_find(address, *host ? host : "127.0.0.1", (uint16_t)port);
}

void endpoint_spell(const union address *address, char text[ENDPOINT_ROOM])
{
    bool is_v4 = address->any.sa_family == AF_INET;
    char number[INET6_ADDRSTRLEN] = "";

    inet_ntop(address->any.sa_family,
              is_v4 ? (const void *)&address->v4.sin_addr : &address->v6.sin6_addr, number,
              sizeof number);
    snprintf(text, ENDPOINT_ROOM, is_v4 ? "%s:%hu" : "[%s]:%hu", number,
             ntohs(address->v4.sin_port));
}

static struct in6_addr mapped(const union address *address)
{
    if (address->any.sa_family == AF_INET6)
        return address->v6.sin6_addr;

    struct in6_addr wide = {.s6_addr = {[10] = 0xff, [11] = 0xff}};

    wide.s6_addr32[3] = address->v4.sin_addr.s_addr;
    return wide;
}

bool subnet_parse(struct subnet *subnet, const char *text)
{
    struct span rest = span_of(text);
    struct span name = {text, span_until(rest, "/")};
    char host[NI_MAXHOST];
    union address address;

    if (!copy_span(host, name) || !address_from_number(&address, host, 0))
        return false;

    uint64_t most = address.any.sa_family == AF_INET ? IPV4_BITS : ADDRESS_BITS;
    uint64_t bits = most;

    rest = span_after(rest, name.length);
    if (span_take(&rest, "/") && !quantity_whole(rest, most, &bits))
        return false;

    *subnet = (struct subnet){mapped(&address), (unsigned)(ADDRESS_BITS - most + bits)};
    return true;
}

bool subnet_holds(const struct subnet *subnet, const union address *address)
{
    struct in6_addr wide = mapped(address);
    unsigned whole = subnet->bits / 8;
    unsigned rest = subnet->bits % 8;

    return memcmp(&wide, &subnet->address, whole) == 0 &&
           (rest == 0 || (wide.s6_addr[whole] ^ subnet->address.s6_addr[whole]) >> (8 - rest) == 0);
}
