/* Chooses the traced calls that the pages of files draw. Short traces stay whole, and the longer
 * ones share the room that is left. Their calls are drawn by lot, so that no stride of the
 * program's keeps step with the choice. */
#include "base/hash.h"
#include "cli/report/uses.h"

enum { MOST_CALLS = 100000, MOST_OF_A_USE = 30000, FEWEST_OF_A_USE = 16 };

struct choosing {
    struct uses *uses;
    const struct usage *usage;
    struct buffer traced; /* pointers to the details that have calls to draw */
    size_t most_of_a_use;
};

static struct use_details *details_of(const struct choosing *work, const struct job_timeline *trace)
{
    const struct file *file = id_table_get(&work->usage->files_by_id, trace->id).pointer;
    const struct use *use = file ? file_use(file, trace->traced) : NULL;

    return use ? use->details : NULL;
}

static bool count_calls(void *context, const struct job_timeline *trace)
{
    struct choosing *work = context;
    struct use_details *details = details_of(work, trace);

    work->uses->traced += trace->count;
    for (size_t i = 0; details && i < trace->count; i++) {
        details->traced++;
        if (trace->events[i].offset >= 0 && details->drawable++ == 0)
            buffer_add(&work->traced, &details, sizeof(struct use_details *));
    }
    return !work->traced.failed;
}

static size_t calls_within(const struct choosing *work, size_t most_of_a_use)
{
    size_t calls = 0;

    BUFFER_EACH (struct use_details *, details, &work->traced)
        calls += MIN((*details)->drawable, most_of_a_use);
    return calls;
}

/* Each call is taken with the chance that is still needed to fill the room. */
static bool choose_calls(void *context, const struct job_timeline *trace)
{
    const struct choosing *work = context;
    struct use_details *details = details_of(work, trace);
    size_t room = details ? MIN(details->drawable, work->most_of_a_use) : 0;

    if (room && !details->calls &&
        !(details->calls = arena_allocate(&work->uses->memory, room * sizeof *details->calls)))
        return false;

    for (size_t i = 0; room && i < trace->count && details->call_count < room; i++) {
        if (trace->events[i].offset < 0)
            continue;

        uint64_t left = details->drawable - details->passed++;

        if (hash_pair(trace->id, left) % left < room - details->call_count)
            details->calls[details->call_count++] =
                (struct traced_call){trace->rank, trace->events[i]};
    }
    return true;
}

static void visit_traces(struct choosing *work, struct job_reader *reader, timeline_visitor *visit)
{
    for (unsigned id = MODULE_DXT_POSIX; id <= MODULE_DXT_MPIIO; id++)
        job_read_timelines(reader, id, visit, work);
}

void uses_add_traces(struct uses *uses, struct analysis *analysis)
{
    struct choosing work = {uses, &analysis->usage, .most_of_a_use = MOST_OF_A_USE};

    visit_traces(&work, &analysis->reader, count_calls);
    while (work.most_of_a_use > FEWEST_OF_A_USE &&
           calls_within(&work, work.most_of_a_use) > MOST_CALLS)
        work.most_of_a_use = work.most_of_a_use * 7 / 8;

    if (work.traced.size > 0)
        visit_traces(&work, &analysis->reader, choose_calls);
    buffer_free(&work.traced);
}
