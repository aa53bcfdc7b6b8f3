#include "cli/collect/scrapers.h"

#include "base/clock.h"

/* As long as Prometheus looks back for a sample. */
#define LONGEST_GAP_NS (300 * NS_PER_SECOND)

enum { MOST_SCRAPERS = 64 };

static struct scraper {
    uint64_t key;
    uint64_t scraped_ns; /* 0 if the place is free */
} scrapers[MOST_SCRAPERS];

uint64_t scrapers_note(uint64_t key, uint64_t now_ns)
{
    struct scraper *place = scrapers;

    for (struct scraper *each = scrapers; each < scrapers + MOST_SCRAPERS && place->key != key;
         each++)
        if (each->key == key || each->scraped_ns < place->scraped_ns)
            place = each;

    const struct scraper before = *place;

    *place = (struct scraper){key, now_ns};
    return before.key == key && before.scraped_ns && now_ns - before.scraped_ns < LONGEST_GAP_NS
               ? before.scraped_ns
               : UINT64_MAX;
}
