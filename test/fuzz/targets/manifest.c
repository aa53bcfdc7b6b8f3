/* The input is a job's manifest. */
#include "joblog/jobs/manifest.h"
#include "test/fuzz/fuzz.h"

int fuzz_one(const uint8_t *bytes, size_t size)
{
    struct manifest manifest = {0};

    buffer_add(&manifest.memory, bytes, size);
    if (manifest_decode(&manifest))
        for (int i = 0; i < MANIFEST_TEXTS; i++)
            INSIST(manifest.texts[i] + strlen(manifest.texts[i]) < manifest.memory.bytes + size);

    manifest_free(&manifest);
    return 0;
}
