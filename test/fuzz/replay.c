/* Takes libFuzzer's place: gives a target each file that is named, and copies of it that are cut
 * short or have a byte changed. */
#include "base/hash.h"
#include "test/fuzz/fuzz.h"

#include <stdio.h>

enum { VARIANTS = 40 };

static void give_copy(const struct buffer *input, size_t size, uint64_t change)
{
    uint8_t *copy = malloc(size + !size);

    INSIST(copy);
    memcpy(copy, input->bytes, size);
    if (size > 0)
        copy[(change >> 8) % size] ^= (uint8_t)change;
    fuzz_one(copy, size);
    free(copy);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct buffer input = {0};

        if (buffer_add_file(&input, argv[i]) != 0) {
            fprintf(stderr, "can't read %s\n", argv[i]);
            return EXIT_FAILURE;
        }

        for (size_t variant = 1; variant <= VARIANTS; variant++) {
            give_copy(&input, input.size * variant / VARIANTS, 0);
            give_copy(&input, input.size, hash_mix(variant, UINT64_C(0x9e3779b97f4a7c15)));
        }
        buffer_free(&input);
    }
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
