/* The analysis's document and its listings, as JSON text. */
#include "joblog/analysis/document.h"
#include "joblog/analysis/marked_keys.h"
#include "joblog/api/log.h"

#include <locale.h>
#include <stdlib.h>

static const struct {
    const char *word;
    listing_function *list;
} listings[LISTS] = {
    {"process", list_processes}, {"file", list_files}, {"phase", list_phases},
    {"dataset", list_datasets},  {"site", list_sites},
};

static iotree_status_t analyse(iotree_log_t *log)
{
    struct analysis *analysis = malloc(sizeof *analysis);

    if (!analysis)
        return log_out_of_memory(log);

    analysis_open(analysis, log->files.bytes, NULL);
    analysis->path = buffer_text(&log->given_path);

    iotree_status_t status = log_judge(log, &analysis->reader);

    if (status == IOTREE_OK) {
        log->analysis = analysis;
    } else {
        analysis_close(analysis);
        free(analysis);
    }
    return status;
}

static bool print_item(void *context, json_object *item)
{
    struct buffer *text = context;

    buffer_add_text(text, text->size > 1 ? ",\n" : "");
    json_print(text, item);
    return !text->failed;
}

static void print_list(struct buffer *text, const struct analysis *analysis, listing_function *list)
{
    buffer_add_char(text, '[');
    if (list(analysis, print_item, text) == SIZE_MAX)
        text->failed = true;
    buffer_add_char(text, ']');
}

/* Without `list` it makes the summary. The program's locale may have decimal commas, which would
 * spoil both the JSON and the findings' words. */
static iotree_status_t make_text(iotree_log_t *log, struct buffer *text, listing_function *list)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);

    if (!plain)
        return log_out_of_memory(log);

    locale_t programs = uselocale(plain);
    iotree_status_t status = log->analysis ? IOTREE_OK : analyse(log);

    if (status == IOTREE_OK && list)
        print_list(text, log->analysis, list);
    else if (status == IOTREE_OK)
        json_print(text, document_make(log->analysis));
    uselocale(programs);
    freelocale(plain);

    buffer_text(text);
    if (!text->failed)
        return status;

    buffer_free(text);
    return log_out_of_memory(log);
}

static iotree_status_t give_text(iotree_log_t *log, struct buffer *text, listing_function *list,
                                 const char **json)
{
    iotree_status_t status = text->size ? IOTREE_OK : make_text(log, text, list);

    *json = status == IOTREE_OK ? text->bytes : NULL;
    return status;
}

iotree_status_t iotree_log_summary(iotree_log_t *log, const char **json)
{
    iotree_status_t status = log_admit(log, json);

    if (json)
        *json = NULL;
    return json && status == IOTREE_OK ? give_text(log, &log->summary, NULL, json) : status;
}

iotree_status_t iotree_log_list(iotree_log_t *log, const char *by, const char **json)
{
    iotree_status_t status = log_admit(log, by && json);

    if (json)
        *json = NULL;
    if (!by || !json || status != IOTREE_OK)
        return status;

    for (size_t i = 0; i < LISTS; i++)
        if (strcmp(by, listings[i].word) == 0)
            return give_text(log, &log->lists[i], listings[i].list, json);
    return log_refuse(log, IOTREE_ERR_INVALID,
                      "lists are by process, file, phase, dataset or site");
}
