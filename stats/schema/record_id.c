#include "stats/schema/record_id.h"

#include <endian.h>
#include <string.h>

struct state {
    uint64_t a, b, c;
};

static void mix(struct state *s)
{
    static const unsigned shifts[4][3] = {{43, 9, 8}, {38, 23, 5}, {35, 49, 11}, {12, 18, 22}};

    for (int round = 0; round < 4; round++) {
        s->a = (s->a - s->b - s->c) ^ (s->c >> shifts[round][0]);
        s->b = (s->b - s->c - s->a) ^ (s->a << shifts[round][1]);
        s->c = (s->c - s->a - s->b) ^ (s->b >> shifts[round][2]);
    }
}

static void absorb(struct state *s, const char *bytes, size_t size, unsigned last_word_shift)
{
    uint64_t words[3] = {0};

    memcpy(words, bytes, size);
    s->a += le64toh(words[0]);
    s->b += le64toh(words[1]);
    s->c += le64toh(words[2]) << last_word_shift;
    mix(s);
}

uint64_t record_id(const char *name, size_t length)
{
    enum { BLOCK = 24 };
    struct state s = {.c = UINT64_C(0x9e3779b97f4a7c13)};
    size_t at = 0;

    for (; at + BLOCK <= length; at += BLOCK)
        absorb(&s, name + at, BLOCK, 0);

    s.c += length;
    absorb(&s, name + at, length - at, 8);
    return s.c;
}
