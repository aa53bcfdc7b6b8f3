/* What the probes do as their tree starts, settles and ends. */
#include "base/file.h"
#include "io_probes/calls/mapping.h"
#include "io_probes/calls/pending.h"
#include "io_probes/kernel/ledger.h"
#include "io_probes/life/own_job.h"
#include "io_probes/life/program.h"
#include "io_probes/ring/ring.h"
#include "io_probes/stdio/stream.h"
#include "io_probes/traced.h"

#include <errno.h>
#include <string.h>

static char *const *arguments;
static bool has_started;

/* Before our other constructors, which start the tree. */
__attribute__((constructor(101))) static void keep_arguments(int count, char **words)
{
    if (count > 0)
        arguments = words;
}

static size_t join_arguments(char *text)
{
    size_t length = 0;

    for (char *const *word = arguments; *word && length < LONGEST_COMMAND - 1; word++) {
        size_t size = strnlen(*word, LONGEST_COMMAND - 1 - length);

        memcpy(text + length, *word, size);
        length += size;
        text[length++] = '\0';
    }
    return length;
}

/* Asking the kernel costs more. But the tree may start before any constructor is given the
 * arguments, and by the time of a fork the program may have changed them. */
static const char *command_line(char *text)
{
    size_t length = arguments && !has_started
                        ? join_arguments(text)
                        : file_read_text("/proc/self/cmdline", text, LONGEST_COMMAND);

    has_started = true;
    return program_join_words(text, length);
}

bool runtime_hook_is_in_charge(void)
{
    return true;
}

void runtime_hook_started(void)
{
    struct stats_lane *lane = runtime_enter();

    traced_tell(PACT_SPOOL);

    uint64_t start = traced_is_so() ? traced_start_unix_ns() : spool_header()->origin.unix_ns;
    struct stats_node *process =
        program_begin(lane, lane ? command_line(lane->scratch) : "", start);

    if (process)
        ledger_start(lane, process);
    if (lane)
        stats_lane_leave(lane);
    mappings_started();
}

void runtime_hook_settle(void)
{
    streams_settle(SKIP_LOCKED);
    rings_settle();
    mappings_settle();
}

/* Another thread may be using a stream of its own without a lock. */
void runtime_hook_settle_quickly(void)
{
    if (is_single_threaded())
        streams_count_inlined();
    rings_settle();
}

void runtime_hook_ending(void)
{
    mappings_settle();
    own_job_end_if_skipped();
}

void runtime_hook_finishing(int status, bool orderly)
{
    if (orderly)
        streams_flush_cookies();
    streams_settle(orderly ? SKIP_LOCKED : TAKE_NO_LOCK);
    pending_abandon_all();
    rings_finish();
    ledger_take();
    program_end(PROCESS_EXITED, (uint8_t)status);
}
