#include "transport/dump.h"

#include "os/pages.h"
#include "stats/view.h"
#include "transport/encode.h"

void dump_sinks_start(struct dump_sinks *sinks, const struct settings *settings)
{
    const struct destinations *wanted = &settings->stats_dest;

    for (size_t i = 0; i < sinks->count; i++)
        sink_forked(&sinks->items[i]);
    if (sinks->items || !wanted->count)
        return;

    sinks->settings = settings;
    sinks->items = pages_map(wanted->count * sizeof *sinks->items);
    for (; sinks->items && sinks->count < wanted->count; sinks->count++)
        sink_open(&sinks->items[sinks->count], &wanted->items[sinks->count], settings);
}

ucs_status_t dump_send(struct dump_sinks *sinks)
{
    if (!sinks->count)
        return UCS_OK;

    struct spool_view view = spool_view_of_self();
    struct dump_form form = {.grouping = sinks->settings->stats_format,
                             .filter = sinks->settings->stats_filter};
    struct stats_tree tree = {0};
    struct buffer dump = {0};
    bool is_whole = stats_snapshot(&view, &tree) == UCS_OK;
    ucs_status_t status = UCS_OK;

    for (size_t i = 0; i < sinks->count; i++) {
        struct dump_sink *sink = &sinks->items[i];

        if (i == 0 || sink->destination->encoding != form.encoding) {
            form.encoding = sink->destination->encoding;
            dump.size = 0;
            dump.failed = !is_whole || !dump_encode(&tree, &form, &dump);
        }
        if (!sink_write(sink, &dump))
            status = UCS_ERR_IO_ERROR;
    }

    buffer_free(&dump);
    stats_tree_free(&tree);
    return status;
}
