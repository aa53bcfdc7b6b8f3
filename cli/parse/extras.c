/* The comments `# extra:` and `# own:`, with the counters that only the trailer holds. */
#include "base/escape.h"
#include "cli/output.h"
#include "cli/parse/parts.h"
#include "joblog/darshan/trailer.h"
#include "stats/schema/mpiio.h"
#include "stats/schema/process.h"
#include "transport/encode.h"

#include <inttypes.h>

static void begin_extra(struct buffer *text, int64_t rank, const char *what)
{
    buffer_format(text, "# extra:\t%" PRId64 "\t", rank);
    escape_line(text, what);
    buffer_add_char(text, '\t');
}

static void end_extra(struct buffer *text, const struct stats_entry *file)
{
    buffer_add_char(text, '\t');
    escape_line(text, file->name);
    buffer_add_char(text, '\n');
}

static void print_file_extras(struct buffer *text, const struct stats_entry *file, int64_t rank)
{
    const struct module *module = module_of_entry(file);
    int shared_ranks = role_columns_of(module->cls).of[ROLE_SHARED_RANKS];

    if (shared_ranks >= 0 && stats_entry_value(file, module->cls, (uint32_t)shared_ranks))
        rank = RANK_SHARED;

    for (uint32_t i = 0; i < file->cls->count; i++) {
        if (file->values[i] == 0)
            continue;

        begin_extra(text, rank, file->cls->counters[i].name);
        buffer_format(text, "%" PRIu64, file->values[i]);
        end_extra(text, file);
    }

    STATS_EACH_CHILD (hint, file) {
        if (!stats_entry_is(hint, &hint_class))
            continue;

        begin_extra(text, rank, hint_class.name);
        escape_line(text, hint->name);
        end_extra(text, file);
    }
}

/* The mounts under a phase repeat a part of the counts of these. */
static void print_process_extras(struct buffer *text, const struct stats_entry *process)
{
    int64_t rank = trailer_process_rank(process);

    STATS_EACH_CHILD (mount, process) {
        if (!stats_entry_is(mount, &mount_class))
            continue;

        STATS_EACH_CHILD (file, mount)
            if (module_of_entry(file) && output_drain(text, stdout))
                print_file_extras(text, file, rank);
    }
}

/* A node's path is spelled as in the summary. */
static void add_path(struct buffer *text, const struct stats_entry *node)
{
    if (node->parent->cls->flags & STATS_FOREIGN) {
        add_path(text, node->parent);
        buffer_add_text(text, " / ");
    }
    escape_line(text, node->cls->name);
    escape_line(text, node->name);
}

static void print_own_counters(struct buffer *text, const struct stats_entry *process)
{
    int64_t rank = trailer_process_rank(process);

    STATS_EACH_BELOW (node, process) {
        for (uint32_t i = 0; (node->cls->flags & STATS_FOREIGN) && i < node->cls->count; i++) {
            buffer_format(text, "# own:\t%" PRId64 "\t", rank);
            escape_line(text, node->cls->counters[i].name);
            buffer_add_char(text, '\t');
            text_add_value(text, &node->cls->counters[i], node->values[i]);
            buffer_add_char(text, '\t');
            add_path(text, node);
            buffer_add_char(text, '\t');
            escape_line(text, process->name);
            buffer_add_char(text, '\n');
            output_drain(text, stdout);
        }
    }
}

void parse_print_extras(struct parsing *parsing)
{
    struct log_reader *log = &parsing->log;
    struct stats_tree tree = {0};

    if (!log_start_trailer(log))
        return;

    while (log_next_tree(log, &tree)) {
        STATS_EACH_CHILD (process, tree.root) {
            print_process_extras(&parsing->text, process);
            print_own_counters(&parsing->text, process);
        }
    }
}
