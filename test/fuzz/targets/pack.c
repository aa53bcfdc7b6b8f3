/* The input is a job's pack. */
#include "joblog/jobs/pack.h"
#include "test/fuzz/fuzz.h"

int fuzz_one(const uint8_t *bytes, size_t size)
{
    const struct pack pack = {(const void *)bytes, size / SPOOL_WORD};

    for (size_t place = 0, next = 0; pack_next(&pack, &next); place = next) {
        struct spool_view view;

        INSIST((pack_view(&pack, place, &view) == UCS_OK) == (view.base != NULL));
        spool_view_close(&view);
    }
    return 0;
}
