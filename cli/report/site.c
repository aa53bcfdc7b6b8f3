#include "cli/report/site.h"

#include "base/human.h"
#include "base/listing.h"
#include "cli/page/template.h"

#include <stdlib.h>

/* A chart has a colour for each of so many groups, and one for all others. */
enum { MOST_LISTED = 1000, MOST_DRAWN = 4 };

extern const char site_page[]; /* from site_page/ */

struct gathering {
    json_object *rows;
    const json_object *ranking; /* NULL, or the groups of which only the first are kept */
    const char *facet;
};

static bool is_drawn(const struct gathering *gathering, json_object *group)
{
    for (size_t i = 0; i < MIN(json_length(gathering->ranking), MOST_DRAWN); i++)
        if (json_object_equal(
                json_get(json_object_array_get_idx(gathering->ranking, i), gathering->facet),
                json_get(group, gathering->facet)))
            return true;
    return false;
}

static void keep_group(void *context, json_object *group)
{
    const struct gathering *gathering = context;

    if (!gathering->ranking || is_drawn(gathering, group))
        json_put(gathering->rows, NULL, group);
    else
        json_object_put(group);
}

/* Asks about the chosen logs by these facets, of which either may be FACETS for none. */
static uint64_t ask(struct asking *asking, enum facet_id first, enum facet_id second, uint64_t most,
                    struct gathering gathering)
{
    struct question question = asking->question;

    if (first != FACETS)
        question_group_by(&question, first);
    if (second != FACETS)
        question_group_by(&question, second);
    return index_answer(&asking->index, &question, most, keep_group, &gathering);
}

static void put_ranking(json_object *rankings, struct asking *asking, enum facet_id facet)
{
    json_object *list = json_put_object(rankings, facets[facet].name);
    json_object *rows = json_put_array(list, "rows");

    json_put_count(list, "total",
                   ask(asking, facet, FACETS, MOST_LISTED, (struct gathering){.rows = rows}));
    if (facet != BY_JOB)
        ask(asking, BY_MONTH, facet, UINT64_MAX,
            (struct gathering){json_put_array(list, "months"), rows, facets[facet].name});
}

/* What was asked for, so that the page isn't taken for one of the whole site. */
static void put_choices(json_object *data, const struct question *question)
{
    json_object *choices = json_put_array(data, "choices");

    json_put_number(data, "since", question->since);
    json_put_number(data, "before", question->before);
    for (enum facet_id facet = 0; facet < FACETS; facet++) {
        EACH_STRING (pattern, &question->patterns[facet]) {
            struct buffer choice = {0};

            BUFFER_JOIN(&choice, facets[facet].name, " ", pattern);
            json_take_text(choices, NULL, &choice);
        }
    }
}

static void gather(json_object *data, struct asking *asking)
{
    static const enum facet_id ranked[] = {BY_USER,    BY_APP,     BY_MOUNT,
                                           BY_ACCOUNT, BY_FINDING, BY_JOB};
    json_object *rankings = json_put_object(data, "rankings");

    json_put_text(data, "release", IOTREE_VERSION);
    json_put_text(data, "folder", path_base(asking->index.folder));
    json_put_count(data, "skipped", asking->skipped);
    json_put_flag(data, "is_whole", asking->is_whole);
    put_choices(data, &asking->question);

    ask(asking, FACETS, FACETS, 1, (struct gathering){.rows = json_put_array(data, "totals")});
    ask(asking, BY_MONTH, FACETS, UINT64_MAX,
        (struct gathering){.rows = json_put_array(data, "months")});
    for (size_t i = 0; i < COUNT_OF(ranked); i++)
        put_ranking(rankings, asking, ranked[i]);
    template_escape(data);
}

int site_make_page(struct buffer *page, struct asking *asking, const char *folder)
{
    json_object *data = json_put_object(NULL, NULL);

    if (asking_begin(asking, folder))
        gather(data, asking);
    if (json_length(json_get(data, "totals")) == 0)
        index_fail(&asking->index, "%s: %s", folder, asking_why_none(asking));

    template_begin(page, site_page);
    template_add_paragraph(page, "`iotree jobs` prints this page's figures as text.");
    template_end(page, site_page, data);
    json_object_put(data);
    return asking_end(asking);
}
