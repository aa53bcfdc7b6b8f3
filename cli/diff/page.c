/* A comparison as a page: the object of `--json`, with each run's whole document. page/data.d.ts
 * describes it. */
#include "base/listing.h"
#include "cli/diff/comparison.h"
#include "cli/page/template.h"

extern const char diff_page[]; /* from page/ */

static json_object *make_data(const struct comparison *comparison, size_t most_files)
{
    json_object *data = comparison_for_page(comparison, most_files);

    json_put_text(data, "release", IOTREE_VERSION);
    json_put_count(data, "file_count", comparison->difference.file_count);
    for (unsigned side = 0; side < SIDES; side++) {
        json_object *document = comparison->documents[side];

        /* The page may be sent on, and needn't say where the logs lie. */
        json_put_text(document, "log", path_base(json_get_text(document, "log")));
        json_put_array(document, "own_counters");
        json_put(data, side_keys[side], json_object_get(document));
    }
    template_escape(data);
    return data;
}

void comparison_add_page(struct buffer *page, const struct comparison *comparison)
{
    struct buffer verdict = {0};

    comparison_add_verdict(&verdict, comparison);
    template_begin(page, diff_page);
    template_add_paragraph(page, buffer_text(&verdict));
    buffer_free(&verdict);

    for (size_t head_size = page->size, files = PAGE_FILES;; page->size = head_size, files /= 2) {
        json_object *data = make_data(comparison, files);

        template_end(page, diff_page, data);
        json_object_put(data);
        if (page->size <= LARGEST_PAGE || page->failed || files == 0)
            return;
    }
}
