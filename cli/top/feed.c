#include "cli/top/feed.h"

#include "cli/human.h"
#include "cli/output.h"

const char *feed_caveat(const struct feed *feed)
{
    static struct buffer words;
    size_t spools = feed->model->unreadable_spools;
    uint64_t calls = feed->model->missed_calls;

    words.size = 0;
    if (spools)
        output_format(&words, "the totals lack %zu spool%s: damaged, or of another release", spools,
                      human_plural(spools, "s"));
    if (calls)
        output_format(&words, "%s %s call%s that could not be counted",
                      spools ? "; and" : "the totals lack", human_count(calls).text,
                      human_plural(calls, "s"));
    return words.size ? buffer_text(&words) : NULL;
}
