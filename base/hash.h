/* A fast hash of names, for tables in memory. Its values may change with the release. */
#ifndef IOTREE_BASE_HASH_H
#define IOTREE_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* Only `hash ^ word` counts, so `hash` is a constant or a hash. Two numbers go to hash_pair. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);

    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_mix(hash_mix(0, first), second);
}

static inline uint64_t hash_bytes(uint64_t seed, const char *bytes, size_t size)
{
    uint64_t hash = hash_mix(seed, size);
    uint64_t word = 0;

    if (size < sizeof word) {
        for (size_t i = 0; i < size; i++)
            word = word << 8 | (uint8_t)bytes[i];
        return hash_mix(hash, word);
    }

    for (size_t at = 0; at + sizeof word < size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = hash_mix(hash, word);
    }
    memcpy(&word, bytes + size - sizeof word, sizeof word);
    return hash_mix(hash, word);
}

static inline uint64_t hash_text(uint64_t seed, const char *text)
{
    return hash_bytes(seed, text, strlen(text));
}

#endif
