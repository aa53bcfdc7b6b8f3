#include "joblog/write/trace_writer.h"

#include "joblog/darshan/record.h"

/* A part of a run whose events of one direction are in order. `next` is one of those. */
struct stretch {
    const struct stats_event *next;
    const struct stats_event *end;
};

/* A heap of stretches, with the one whose next event is due first on top. */
struct merger {
    struct stretch *heap;
    size_t count;
    uint64_t left[2]; /* events, by is_write */
};

static bool precedes(const struct stretch *left, const struct stretch *right)
{
    const struct stats_event *a = left->next;
    const struct stats_event *b = right->next;

    if (a->is_write != b->is_write)
        return a->is_write;
    return a->start != b->start ? a->start < b->start : a->offset < b->offset;
}

static void sift_down(struct merger *merger, size_t at)
{
    struct stretch *heap = merger->heap;

    for (size_t child; (child = 2 * at + 1) < merger->count; at = child) {
        if (child + 1 < merger->count && precedes(&heap[child + 1], &heap[child]))
            child++;
        if (!precedes(&heap[child], &heap[at]))
            return;

        struct stretch upper = heap[at];

        heap[at] = heap[child];
        heap[child] = upper;
    }
}

/* A nonblocking read is traced when it ends, so even one thread's run can step back in time. */
static void split_run(const struct stats_events *run, uint64_t counts[2], struct buffer *stretches)
{
    struct stretch open[2] = {0};

    for (const struct stats_event *event = run->items; event < run->items + run->count; event++) {
        struct stretch *stretch = &open[event->is_write];

        if (stretch->next && event->start < stretch->end[-1].start) {
            buffer_add(stretches, stretch, sizeof *stretch);
            stretch->next = NULL;
        }
        if (!stretch->next)
            stretch->next = event;
        stretch->end = event + 1;
        counts[event->is_write]++;
    }

    for (unsigned is_write = 0; is_write < 2; is_write++)
        if (open[is_write].next)
            buffer_add(stretches, &open[is_write], sizeof *open);
}

static const struct stats_event *take_first(struct merger *merger)
{
    struct stretch *top = merger->heap;
    const struct stats_event *first = top->next++;

    while (top->next < top->end && top->next->is_write != first->is_write)
        top->next++;
    if (top->next == top->end)
        *top = merger->heap[--merger->count];

    sift_down(merger, 0);
    merger->left[first->is_write]--;
    return first;
}

static struct trace_tail next_head(const struct merger *merger, const char *process)
{
    const char *colon = strrchr(process, ':');
    size_t length = colon ? (size_t)(colon - process) : strlen(process);
    uint64_t room = TRACE_RECORD_MOST_CALLS;
    uint64_t writes = merger->left[true] < room ? merger->left[true] : room;
    uint64_t reads = merger->left[false] < room - writes ? merger->left[false] : room - writes;
    struct trace_tail head = {.writes = (int64_t)writes, .reads = (int64_t)reads};

    memcpy(head.host, process, length < TRACE_HOST_ROOM ? length : TRACE_HOST_ROOM - 1);
    return head;
}

static void write_record(struct merger *merger, const struct trace_origin *origin,
                         struct region *out)
{
    const struct trace_tail head = next_head(merger, origin->process);

    record_encode_head(origin->id, origin->rank, &out->pending);
    buffer_add(&out->pending, &head, sizeof head);

    for (int64_t i = 0; i < head.writes + head.reads; i++) {
        const struct stats_event *event = take_first(merger);
        uint64_t end = event->end > event->start ? event->end : event->start;
        const struct trace_segment segment = {
            event->offset,
            (int64_t)event->bytes,
            record_seconds_since(origin->start_unix_ns, event->start),
            record_seconds_since(origin->start_unix_ns, end),
        };

        buffer_add(&out->pending, &segment, sizeof segment);
        region_flush_if_full(out);
    }
}

bool trace_write(const struct stats_entry *file, const struct trace_origin *origin,
                 struct region *out, struct buffer *scratch)
{
    struct merger merger = {0};

    scratch->size = 0;
    for (const struct stats_events *run = file->events; run; run = run->next)
        split_run(run, merger.left, scratch);

    out->stored.failed |= scratch->failed;
    if (scratch->failed || scratch->size == 0)
        return false;

    merger.heap = (void *)scratch->bytes;
    merger.count = scratch->size / sizeof *merger.heap;
    for (size_t at = merger.count / 2; at-- > 0;)
        sift_down(&merger, at);

    while (merger.count > 0)
        write_record(&merger, origin, out);
    return true;
}
