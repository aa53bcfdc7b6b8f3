/* The input is what a user typed: a date, and then a command line. */
#include "cli/jobs/dates.h"
#include "config/application.h"
#include "test/fuzz/fuzz.h"

int fuzz_one(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    struct period_of_time period;

    if (!text)
        return 0;

    if (!date_read(text, 1743424200, &period) && period.end <= period.start)
        abort();
    application_only_starts_others(application_of(text));
    free(text);
    return 0;
}
