/* The document of a made-up job, and its members by JSON pointer. */
#ifndef IOTREE_TEST_ANALYSIS_SAMPLE_DOCUMENT_H
#define IOTREE_TEST_ANALYSIS_SAMPLE_DOCUMENT_H

#include "joblog/analysis/document.h"
#include "test/joblog/sample_job.h"

#include <json-c/json_pointer.h>
#include <math.h>

static json_object *document;

#define CHECK_SECONDS(got, want) CHECK_NUMBER(llround((got)*100), llround((want)*100))

/* Ends the job, and makes its document in place of the last. `filter` may be NULL. */
static inline void make_document(struct sample_job *job, const struct path_filter *filter)
{
    static struct analysis analysis;

    sample_save(job);
    analysis_open(&analysis, job->path, filter);
    sample_remove(job);
    CHECK_TEXT(analysis.reader.log.problem, "");
    REQUIRE(!log_failed(&analysis.reader.log));

    json_object_put(document);
    document = document_make(&analysis);
    analysis_close(&analysis);
}

static inline json_object *member(const char *pointer)
{
    json_object *value = NULL;

    REQUIRE(json_pointer_get(document, pointer, &value) == 0);
    return value;
}

#define NUMBER(pointer) json_object_get_int64(member(pointer))
#define REAL(pointer) json_object_get_double(member(pointer))
#define TEXT(pointer) json_object_get_string(member(pointer))

#endif
