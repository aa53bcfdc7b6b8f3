#include "transport/reassembly.h"

#include "test/unit.h"
#include "transport/address.h"

#include <arpa/inet.h>
#include <string.h>

static char dump[4096];
static const char *whole;

static enum reassembly_result add(struct reassembly *reassembly, uint64_t serial, uint32_t offset,
                                  uint32_t size)
{
    const struct fragment fragment = {ENCODING_UCX, serial, sizeof dump,
                                      offset,       size,   dump + offset};

    return reassembly_add(reassembly, 1, &fragment, serial, &whole);
}

TEST(fragments_join_in_any_order_among_repeats)
{
    enum { SIZE = 64, COUNT = sizeof dump / SIZE };
    struct reassembly *reassembly = reassembly_new(1 << 20);

    for (size_t i = 0; i < sizeof dump; i++)
        dump[i] = (char)random_next();

    for (uint64_t serial = 1; serial <= 50; serial++) {
        bool was_sent[COUNT] = {0};

        for (unsigned left = COUNT; left > 0;) {
            uint32_t i = (uint32_t)random_below(COUNT);
            enum reassembly_result wanted = was_sent[i]   ? FRAGMENT_REPEATED
                                            : --left == 0 ? FRAGMENT_COMPLETES
                                                          : FRAGMENT_KEPT;

            REQUIRE(add(reassembly, serial, i * SIZE, SIZE) == wanted);
            was_sent[i] = true;
        }
        REQUIRE(memcmp(whole, dump, sizeof dump) == 0);
    }
    reassembly_free(reassembly);
}

TEST(overlapping_and_scattered_fragments_are_refused)
{
    struct reassembly *reassembly = reassembly_new(1 << 20);

    for (uint32_t i = 0; i < MOST_PIECES; i++)
        REQUIRE(add(reassembly, 1, 4 * i, 2) == FRAGMENT_KEPT);
    CHECK_NUMBER(add(reassembly, 1, 1, 2), FRAGMENT_CONFLICTS);
    CHECK_NUMBER(add(reassembly, 1, 4000, 2), FRAGMENT_NO_ROOM);
    CHECK_NUMBER(add(reassembly, 1, 2, 2), FRAGMENT_KEPT);
    CHECK_NUMBER(add(reassembly, 1, 4000, 2), FRAGMENT_KEPT);
    reassembly_free(reassembly);
}

TEST(oldest_dumps_are_given_up_for_room_and_with_age)
{
    struct reassembly *reassembly = reassembly_new(3 * sizeof dump);

    for (uint64_t serial = 1; serial <= 10; serial++)
        REQUIRE(add(reassembly, serial, 0, 100) == FRAGMENT_KEPT);
    CHECK_NUMBER(reassembly_losses(reassembly).incomplete, 8);

    reassembly_expire(reassembly, 10);
    CHECK_NUMBER(reassembly_losses(reassembly).incomplete, 9);
    CHECK_NUMBER(add(reassembly, 10, 100, sizeof dump - 100), FRAGMENT_COMPLETES);
    reassembly_free(reassembly);
}

static int family_of(const char *name, union address *address)
{
    char hosts[] = "# 127.0.0.9 head\n\n::1 head six\n127.0.0.2\tnode  Head # seven\nbad eight";

    return address_from_hosts(address, hosts, name, 9) ? address->any.sa_family : 0;
}

TEST(hosts_file_gives_ipv4_before_ipv6)
{
    union address address;

    CHECK_NUMBER(family_of("head", &address), AF_INET);
    CHECK_NUMBER(ntohl(address.v4.sin_addr.s_addr), 0x7f000002);
    CHECK_NUMBER(family_of("six", &address), AF_INET6);
    CHECK_NUMBER(ntohs(address.v6.sin6_port), 9);
    CHECK_NUMBER(family_of("seven", &address), 0);
    CHECK_NUMBER(family_of("eight", &address), 0);
}
