/* The input is a job log. */
#include "test/fuzz/fuzz.h"

int fuzz_one(const uint8_t *bytes, size_t size)
{
    fuzz_use_log(fuzz_file(bytes, size));
    return 0;
}
