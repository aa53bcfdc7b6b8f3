#include "io_probes/life/program.h"

#include "io_probes/files/folding.h"
#include "io_probes/files/record.h"

static PER_PROCESS struct stats_kind processes = {.cls = &process_class};
static PER_PROCESS struct stats_node *process;

const char *program_join_words(char *words, size_t length)
{
    while (length > 0 && !words[length - 1])
        length--;
    for (size_t i = 0; i < length; i++)
        if (!words[i])
            words[i] = ' ';
    return length ? words : subject_program();
}

struct stats_node *program_begin(struct stats_lane *lane, const char *command,
                                 uint64_t start_unix_ns)
{
    struct stats_update update;

    stats_stand_in = record_stand_in;
    folding_start();

    process = lane ? stats_node_add(lane, &processes, stats_root(), command, strlen(command), NULL)
                   : NULL;
    if (!process || !stats_update_begin(&update, lane, process))
        return NULL;

    stats_set(&update, PROCESS_ID_AT, (uint64_t)runtime_owner());
    stats_set(&update, PROCESS_PARENT_ID_AT, (uint64_t)spool_header()->parent_id);
    stats_set(&update, PROCESS_START_AT, start_unix_ns);
    return process;
}

void program_end(enum process_ending ending, unsigned status)
{
    struct stats_update update;

    if (process && record_update_begin(&update, process, current_stamp())) {
        stats_set(&update, PROCESS_END_AT, clock_unix_ns());
        stats_set(&update, PROCESS_STATUS_AT, status);
        stats_set(&update, PROCESS_ENDING_AT, ending);
        record_update_end(&update);
    }
}
