/* The analysis's document, and the facts of the log itself. */
#include "cli/report/report.h"

#include "base/listing.h"

static void put_modules(json_object *list, const struct log_reader *log)
{
    for (unsigned id = 0; id < LOG_SLOTS; id++) {
        if (!log_has_module(log, id) && !log_module_is_partial(log, id))
            continue;

        json_object *module = json_put_object(list, NULL);

        json_put_text(module, "name", id < MODULE_IDS ? modules[id].name : "unknown");
        json_put_count(module, "version", log->header.module_versions[id]);
        json_put_count(module, "bytes", log->header.modules[id].length);
        json_put_flag(module, "is_partial", log_module_is_partial(log, id));
    }
}

void report_add_summary(struct report *report)
{
    const struct log_reader *log = &report->analysis.reader.log;
    json_object *summary = json_put(report->data, "summary", document_make(&report->analysis));
    json_object *facts = json_put_object(report->data, "log");
    json_object *metadata = json_put_array(facts, "metadata");

    /* The page may be sent on, and needn't say where the log lies. */
    json_put_text(summary, "log", path_base(report->analysis.path));
    json_put_text(report->data, "release", IOTREE_VERSION);
    json_put_text(facts, "version", log->header.version);
    json_put_number(facts, "end_time", log->job.end_seconds);
    put_modules(json_put_array(facts, "modules"), log);

    for (const struct job_key *line = log->job.metadata; line; line = line->next) {
        json_object *pair = json_put_array(metadata, NULL);

        json_put_text(pair, NULL, line->key);
        json_put_text(pair, NULL, line->value);
    }
}
