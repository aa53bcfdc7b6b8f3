#include "transport/dump_order.h"

#include "base/cursor.h"
#include "base/listing.h"
#include "base/syscall.h"

#include <errno.h>
#include <fcntl.h>

/* Only the release that made the spool reads this. The head is followed by the timers, the filter's
 * patterns, and for each sink a `struct ordered_sink`, its name and its path. Texts end with a NUL.
 */
struct order_head {
    int pid;
    enum grouping grouping;
    struct identity identity;
    uint64_t signals;
    uint16_t timer_count;
    uint16_t pattern_count;
    uint16_t sink_count;
};

struct ordered_sink {
    enum sink sink;
    enum encoding encoding;
    struct file_id stream;
    union address address;
};

static void add_sink(struct buffer *out, struct dump_sink *sink, int pid)
{
    const struct destination *to = sink->destination;
    const struct ordered_sink ordered = {to->sink, to->encoding, sink->stream, sink->udp.to};
    const char *descriptor = sink_descriptor_in(buffer_text(&sink->path));

    buffer_add(out, &ordered, sizeof ordered);
    strings_add(out, to->name);
    if (descriptor) {
        buffer_add_text(out, "/proc/");
        buffer_add_signed(out, pid);
        buffer_add_text(out, "/fd/");
    }
    strings_add(out, descriptor ? descriptor : buffer_text(&sink->path));
}

int dump_order_store(const struct dumper *dumper, const char *path)
{
    const struct text_list *filter = &dumper->form.filter;
    const struct triggers *triggers = &dumper->triggers;
    struct buffer out = {0};
    const struct order_head head = {
        .pid = (int)SYSCALL(getpid),
        .grouping = dumper->form.grouping,
        .identity = dumper->digest.identity,
        .signals = triggers->signals,
        .timer_count = (uint16_t)triggers->timer_count,
        .pattern_count = (uint16_t)filter->count,
        .sink_count = (uint16_t)dumper->sink_count,
    };

    buffer_add(&out, &head, sizeof head);
    buffer_add(&out, triggers->timers_ns, head.timer_count * sizeof *triggers->timers_ns);
    for (size_t i = 0; i < head.pattern_count; i++)
        strings_add(&out, filter->items[i]);
    for (size_t i = 0; i < head.sink_count; i++)
        add_sink(&out, &dumper->sinks[i], head.pid);

    int error = listing_store(AT_FDCWD, path, &out);

    buffer_free(&out);
    return error;
}

static const char *take_text(struct cursor *in)
{
    const char *text = cursor_take(in, strnlen((const char *)in->next, in->left) + 1);

    return text ? text : "";
}

static void take_sink(struct cursor *in, struct dump_sink *sink, struct destination *to)
{
    struct ordered_sink ordered = {0};

    cursor_copy(in, &ordered, sizeof ordered);
    *to = (struct destination){ordered.sink, ordered.encoding, take_text(in), 0};
    *sink = (struct dump_sink){.destination = to, .stream = ordered.stream, .is_settled = true};
    sink->udp.to = ordered.address;
    buffer_add_text(&sink->path, take_text(in));
}

/* Never NULL for lack of items. */
static void *allocate(struct dump_order *order, size_t count, size_t size)
{
    return arena_allocate(&order->memory, (count + 1) * size);
}

int dump_order_load(struct dump_order *order, int folder, const char *name)
{
    int error = listing_load(folder, name, &order->bytes);
    struct cursor in = cursor_over(order->bytes.bytes, order->bytes.size);
    struct order_head head = {0};

    if (error)
        return error;
    cursor_copy(&in, &head, sizeof head);

    uint64_t *timers = allocate(order, head.timer_count, sizeof *timers);
    const char **patterns = allocate(order, head.pattern_count, sizeof *patterns);
    struct dump_sink *sinks = allocate(order, head.sink_count, sizeof *sinks);
    struct destination *destinations = allocate(order, head.sink_count, sizeof *destinations);

    order->deadlines = allocate(order, head.timer_count, sizeof *order->deadlines);
    if (!timers || !patterns || !sinks || !destinations || !order->deadlines)
        return ENOMEM;

    cursor_copy(&in, timers, head.timer_count * sizeof *timers);
    for (size_t i = 0; i < head.pattern_count; i++)
        patterns[i] = take_text(&in);
    for (size_t i = 0; i < head.sink_count && !in.overrun; i++)
        take_sink(&in, &sinks[i], &destinations[i]);

    order->pid = head.pid;
    order->dumper = (struct dumper){
        .sinks = sinks,
        .sink_count = head.sink_count,
        .triggers = {.timers_ns = timers, .timer_count = head.timer_count, .signals = head.signals},
        .form = {.grouping = head.grouping, .filter = {patterns, head.pattern_count}},
        .find_class = live_class_named,
        .digest.identity = head.identity,
    };
    return in.overrun ? EBADMSG : 0;
}

void dump_order_free(struct dump_order *order)
{
    for (size_t i = 0; i < order->dumper.sink_count; i++)
        buffer_free(&order->dumper.sinks[i].path);
    digest_free(&order->dumper.digest);
    buffer_free(&order->bytes);
    arena_free(&order->memory);
}
