/* The node that says which program a tree is of, and how it ended. */
#include "stats/schema/process.h"
#include "base/file.h"
#include "io_probes/calls/mapping.h"
#include "io_probes/calls/pending.h"
#include "io_probes/files/folding.h"
#include "io_probes/kernel/ledger.h"
#include "io_probes/ring/ring.h"
#include "io_probes/stdio/stream.h"

#include <errno.h>
#include <string.h>

enum { LONGEST_COMMAND = 1024 };

static struct stats_kind processes = {.cls = &process_class};
static struct stats_node *process;

static char *const *arguments;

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
    size_t length = arguments && !process
                        ? join_arguments(text)
                        : file_read_text("/proc/self/cmdline", text, LONGEST_COMMAND);

    while (length > 0 && !text[length - 1])
        length--;
    for (size_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
    return length ? text : program_invocation_name;
}

bool runtime_hook_is_in_charge(void)
{
    return true;
}

void runtime_hook_started(void)
{
    struct stats_lane *lane = runtime_enter();
    struct stats_update update;

    stats_stand_in = record_stand_in;
    folding_start();
    if (!lane) {
        process = NULL;
        return;
    }

    const char *command = command_line(lane->scratch);

    process = stats_node_add(lane, &processes, stats_root(), command, strlen(command), NULL);
    if (process && stats_update_begin(&update, lane, process)) {
        stats_set(&update, PROCESS_ID_AT, (uint64_t)SYSCALL(getpid));
        stats_set(&update, PROCESS_PARENT_ID_AT, (uint64_t)spool_header()->parent_id);
        stats_set(&update, PROCESS_START_AT, spool_header()->origin.unix_ns);
        ledger_start(lane, process);
    }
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
}

void runtime_hook_finishing(int status, bool orderly)
{
    struct stats_update update;

    if (orderly)
        streams_flush_cookies();
    streams_settle(orderly ? SKIP_LOCKED : TAKE_NO_LOCK);
    pending_abandon_all();
    rings_finish();
    ledger_take();

    if (process && record_update_begin(&update, process, current_stamp())) {
        stats_set(&update, PROCESS_END_AT, clock_unix_ns());
        stats_set(&update, PROCESS_STATUS_AT, (uint8_t)status);
        stats_set(&update, PROCESS_ENDING_AT, PROCESS_EXITED);
        record_update_end(&update);
    }
}
