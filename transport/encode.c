#include "transport/encode.h"

#include "base/syscall.h"
#include "stats/filter.h"
#include "stats/group.h"

#include <sys/mman.h>

enum { MANY_ENTRIES = 32 << 10, TEXT_ENTRY_BYTES = 128, BINARY_ENTRY_BYTES = 48 };

static bool is_textual(enum encoding encoding)
{
    return encoding == ENCODING_TEXT || encoding == ENCODING_JSON;
}

/* Faults on small pages would take half the time of a large dump. */
static void ask_for_huge_pages(struct buffer *out, size_t expected)
{
    if (buffer_reserve(out, expected))
        SYSCALL(madvise, out->bytes, out->room, MADV_HUGEPAGE);
}

static void encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out)
{
    size_t entry_bytes = is_textual(form->encoding) ? TEXT_ENTRY_BYTES : BINARY_ENTRY_BYTES;

    if (tree->entries >= MANY_ENTRIES)
        ask_for_huge_pages(out, tree->entries * entry_bytes);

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
    struct stats_tree groups = {0};
    struct stats_tree filtered = {0};
    ucs_status_t status = UCS_OK;

    if (is_textual(form->encoding) && form->grouping != GROUPING_FULL) {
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
