/* Prometheus's rate() knows no rise up to a series's first value, so the burst that makes a new
 * series would have no rate. A scraper is therefore served zeros for what is new since its last
 * scrape, and the true values from the next one on. Only the server's thread uses this. */
#ifndef IOTREE_CLI_COLLECT_SCRAPERS_H
#define IOTREE_CLI_COLLECT_SCRAPERS_H

#include <stdint.h>

/* Notes a scrape by whoever has this key, and gives the time of the one before. That is UINT64_MAX
 * if there was none lately, since counts of a long time would then look like one burst. */
uint64_t scrapers_note(uint64_t key, uint64_t now_ns);

#endif
