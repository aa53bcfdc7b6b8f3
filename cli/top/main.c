#include "base/clock.h"
#include "cli/flags.h"
#include "cli/top/top.h"
#include "config/quantity.h"
#include "config/settings.h"

#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#define SHORTEST_INTERVAL_NS (NS_PER_SECOND / 100)

static void take_interval(const struct flag *flag, const char *text)
{
    uint64_t *ns = flag->field;
    const char *wanted = quantity_interval(span_of(text), ns);

    if (wanted)
        command_refuse("--interval %s: %s", text, wanted);
    if (*ns < SHORTEST_INTERVAL_NS)
        command_refuse("--interval %s: the shortest is 10ms", text);
}

static void take_sort(const struct flag *flag, const char *text)
{
    struct order *order = flag->field;

    order->column = order_of_word(text);
    if (order->column == COLUMNS)
        command_refuse("can't sort by '%s'", text);
}

static struct feed *open_feed(const char *address, const char *spool_dir)
{
    static struct settings settings;
    const char *problem = NULL;

    if (!address) {
        settings_read(&settings);
        return feed_of_spools(spool_dir ? spool_dir : settings.spool_dir);
    }
    if (spool_dir)
        command_refuse("--spool-dir doesn't go with a collector's address");

    struct feed *feed = feed_of_collector(address, &problem);

    if (!feed)
        command_refuse("'%s' is no HOST:PORT or URL of a collector: %s", address, problem);
    return feed;
}

int main(int argc, char **argv)
{
    uint64_t interval_ns = NS_PER_SECOND;
    struct order order = {.column = COLUMN_HISTORY};
    bool is_once = false;
    const char *spool_dir = NULL;
    const struct flag flags[] = {
        {"once", 0, NULL, flag_switch, &is_once,
         "print plain text and exit, as when the output is no terminal"},
        {"interval", 0, "TIME", take_interval, &interval_ns,
         "between samples, of which --once takes two (default: 1s)"},
        {"sort", 0, "WORD", take_sort, &order,
         "bytes (a second; the default), read, write, calls, total-read, total-written, id, state "
         "or name"},
        {"spool-dir", 0, "DIR", flag_text, &spool_dir,
         "where the jobs keep their spools (default: as for `iotree run`)"},
        {0},
    };
    const struct syntax syntax = {
        .name = "top",
        .usage = "[--once] [--interval TIME] [--sort WORD] [--spool-dir DIR | ADDRESS]",
        .about = "Shows running jobs, their ranks or processes and their files, with rates and "
                 "totals. Without ADDRESS these are your jobs on this machine, read from their "
                 "spools. ADDRESS is the HOST:PORT or URL that `iotree collect --http` serves. On "
                 "the screen, ? lists the keys.",
        .flags = flags,
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (operands[0] && operands[1])
        command_refuse("top takes one address, not also '%s'", operands[1]);
    setlocale(LC_CTYPE, "");

    struct feed *feed = open_feed(*operands, spool_dir);

    if (is_once || !isatty(STDOUT_FILENO))
        return command_flush(top_print_once(feed, interval_ns, order));
    return command_flush(top_watch(feed, interval_ns, order));
}
