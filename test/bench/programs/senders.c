/* Many senders in one process, each with its own copy of a real snapshot.
 *
 *   senders PORT SENDERS SECONDS LOSS <DUMP
 *
 * Each sends once a second to that port on loopback, in its turn. A share LOSS of the datagrams is
 * discarded. In DUMP, a binary dump, "@HOST" and "@JOB" are replaced by numbers wherever they
 * stand, and the varint "@VAL" by the second, from 1. Prints how many datagrams went out.
 */
#include "workload.h"

#include <endian.h>
#include <netinet/in.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { CHECKSUM_AT = 20, TREE_AT = 28, FRAGMENT = 1372, SENDERS_IN_JOB = 100 };

struct __attribute__((packed)) datagram {
    char magic[8];
    uint64_t serial;
    uint32_t total;
    uint32_t offset;
    uint32_t size;
    char bytes[FRAGMENT];
};

static char model[1 << 16];
static char dump[sizeof model];
static size_t size;

static void fill(const char *mark, const char *with)
{
    size_t length = strlen(mark);

    for (char *at = dump; (at = memmem(at, size - (size_t)(at - dump), mark, length)); at += length)
        memcpy(at, with, length);
}

static void make_dump(long sender, long second)
{
    char text[32];
    uint64_t low = 0;
    uint64_t high = 0;

    memcpy(dump, model, size);
    snprintf(text, sizeof text, "%05ld", sender);
    fill("@HOST", text);
    snprintf(text, sizeof text, "%04ld", sender / SENDERS_IN_JOB);
    fill("@JOB", text);
    fill("@VAL", (const char[]){(char)(second | 0x80), (char)(second >> 7 | 0x80), (char)0x80, 0});

    for (size_t at = TREE_AT; at < size; at += sizeof(uint32_t)) {
        uint32_t word;

        memcpy(&word, dump + at, sizeof word);
        low += le32toh(word);
        high += low;
    }

    uint64_t checksum = htole64(high % UINT32_MAX << 32 | low % UINT32_MAX);

    memcpy(dump + CHECKSUM_AT, &checksum, sizeof checksum);
}

static long send_dump(int fd, long serial, double loss)
{
    long sent = 0;

    for (size_t at = 0; at < size; at += FRAGMENT) {
        size_t length = size - at < FRAGMENT ? size - at : FRAGMENT;
        struct datagram datagram = {"IOTREEU1",  htole64(serial), htole32(size),
                                    htole32(at), htole32(length), ""};

        if (drand48() < loss)
            continue;

        memcpy(datagram.bytes, dump + at, length);
        need(send(fd, &datagram, sizeof datagram - FRAGMENT + length, 0) > 0, "send");
        sent++;
    }
    return sent;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: senders PORT SENDERS SECONDS LOSS <DUMP\n", stderr);
        return 2;
    }

    const struct sockaddr_in to = {.sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)atol(argv[1])),
                                   .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    long senders = atol(argv[2]);
    double start_ns = now_ns();
    long sent = 0;

    size = fread(model, 1, sizeof model - sizeof(uint32_t), stdin);
    need(fd >= 0 && connect(fd, (const struct sockaddr *)&to, sizeof to) == 0, "connect");

    for (long turn = 0; turn < senders * atol(argv[3]); turn++) {
        while (now_ns() - start_ns < 1e9 * (double)turn / (double)senders)
            usleep(1000);

        make_dump(turn % senders, turn / senders + 1);
        sent += send_dump(fd, turn + 1, atof(argv[4]));
    }

    printf("%ld\n", sent);
    return EXIT_SUCCESS;
}
