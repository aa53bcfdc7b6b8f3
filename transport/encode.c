#include "transport/encode.h"

#include "stats/filter.h"
#include "stats/group.h"
#include "transport/binary.h"
#include "transport/json.h"
#include "transport/text.h"
#include "transport/ucx.h"

static void encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out)
{
    switch (form->encoding) {
    case ENCODING_TEXT:
        text_encode(tree, form, out);
        break;
    case ENCODING_JSON:
        json_encode(tree, form->levels, out);
        break;
    case ENCODING_BINARY:
        binary_encode(tree, out);
        break;
    case ENCODING_UCX:
        ucx_encode(tree, out);
        break;
    }
}

/* Grouping comes first, since a counter's rule may need others that the filter leaves out. */
bool dump_encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out)
{
    bool holds_groups = form->encoding == ENCODING_TEXT || form->encoding == ENCODING_JSON;
    struct stats_tree groups = {0};
    struct stats_tree filtered = {0};
    ucs_status_t status = UCS_OK;

    if (holds_groups && form->grouping != GROUPING_FULL) {
        status = stats_group(tree, form->grouping, &groups);
        tree = &groups;
    }
    if (status == UCS_OK && !stats_filter_is_open(&form->filter)) {
        status = stats_filter(tree, &form->filter, &filtered);
        tree = &filtered;
    }
    if (status == UCS_OK)
        encode(tree, form, out);

    stats_tree_free(&filtered);
    stats_tree_free(&groups);
    return status == UCS_OK && !out->failed;
}
