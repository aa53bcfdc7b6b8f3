/* The input is a stream of JSON dumps. */
#include "test/fuzz/fuzz.h"

int fuzz_one(const uint8_t *bytes, size_t size)
{
    fuzz_dumps(json_decode, bytes, size);
    return 0;
}
