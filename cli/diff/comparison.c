#include "cli/diff/comparison.h"

#include "base/human.h"
#include "cli/page/template.h"

#include <math.h>

enum { NEITHER = SIDES };

const char *const side_letters[SIDES] = {"A", "B"};

/* Closer times than this are called the same. */
static const double least_change = 0.02;

static double io_seconds(const struct comparison *comparison, unsigned side)
{
    return json_get_real(comparison->documents[side], "io_time");
}

double comparison_growth(const struct comparison *comparison)
{
    return io_seconds(comparison, 1) - io_seconds(comparison, 0);
}

static unsigned faster_side(const struct comparison *comparison)
{
    double a = io_seconds(comparison, 0);
    double b = io_seconds(comparison, 1);

    return fabs(a - b) <= least_change * fmax(a, b) ? NEITHER : b < a;
}

/* The layer in which the slower run lost most, or NULL. */
static const struct change *costliest_layer(const struct comparison *comparison, unsigned faster)
{
    BUFFER_EACH (const struct change, layer, &comparison->difference.layers)
        if (faster != NEITHER && layer->sides[!faster].seconds > layer->sides[faster].seconds)
            return layer;
    return NULL;
}

void comparison_add_verdict(struct buffer *text, const struct comparison *comparison)
{
    unsigned faster = faster_side(comparison);
    const struct change *layer = costliest_layer(comparison, faster);

    if (faster == NEITHER) {
        buffer_format(text, "I/O took the same time in both: %s.",
                      human_seconds(io_seconds(comparison, 0)).text);
        return;
    }

    buffer_format(text, "%s is faster: its I/O took %s against %s.", side_letters[faster],
                  human_seconds(io_seconds(comparison, faster)).text,
                  human_seconds(io_seconds(comparison, !faster)).text);
    if (layer)
        buffer_format(text, " %s lost most in %s: %s.", side_letters[!faster],
                      layer->sides[!faster].name, human_seconds(fabs(change_seconds(layer))).text);
}

static json_object *change_as_json(const struct change *change)
{
    json_object *item = json_put_object(NULL, NULL);

    json_put_text(item, "name", change->sides[change->sides[1].name != NULL].name);
    json_put_real(item, "change", change_seconds(change));

    for (unsigned side = 0; side < SIDES; side++) {
        const struct change_side *figures = &change->sides[side];

        if (!figures->name) {
            json_put_text(item, side_keys[side], NULL);
            continue;
        }

        json_object *run = json_put_object(item, side_keys[side]);

        json_put_text(run, "name", figures->name);
        json_put_real(run, "seconds", figures->seconds);
        json_put_count(run, "calls", figures->calls);
        json_put_count(run, "bytes", figures->bytes);
    }
    return item;
}

static void put_changes(json_object *parent, const char *key, const struct buffer *changes,
                        size_t most, bool is_for_page)
{
    struct buffer column = {0};

    BUFFER_EACH (const struct change, change, changes) {
        if (most-- == 0)
            break;

        json_object *item = change_as_json(change);

        if (is_for_page)
            template_escape(item);
        json_print(json_column_next(&column), item);
    }
    json_put_column(parent, key, &column);
}

json_object *comparison_as_json(const struct comparison *comparison, size_t most_files,
                                bool is_for_page)
{
    static const char *const facts[] = {"log", "command", "epoch", "run_time", "io_time"};
    unsigned faster = faster_side(comparison);
    const struct change *layer = costliest_layer(comparison, faster);
    json_object *root = json_put_object(NULL, NULL);
    struct buffer verdict = {0};

    comparison_add_verdict(&verdict, comparison);
    json_take_text(root, "verdict", &verdict);
    json_put_text(root, "faster", side_keys[faster]);
    json_put_text(root, "layer", layer ? layer->sides[!faster].name : NULL);
    json_put_real(root, "change", comparison_growth(comparison));
    json_put_flag(root, "over_threshold", comparison->is_over_threshold);

    for (unsigned side = 0; side < SIDES; side++) {
        json_object *run = json_put_object(root, side_keys[side]);

        for (size_t i = 0; run && i < COUNT_OF(facts); i++)
            json_object_object_add(
                run, facts[i], json_object_get(json_get(comparison->documents[side], facts[i])));
    }

    json_put(root, "phases", difference_of_phases(comparison->documents));
    put_changes(root, "layers", &comparison->difference.layers, SIZE_MAX, is_for_page);
    put_changes(root, "causes", &comparison->difference.causes, SIZE_MAX, is_for_page);
    put_changes(root, "files", &comparison->difference.files, most_files, is_for_page);
    return root;
}

void comparison_add_json(struct buffer *text, const struct comparison *comparison)
{
    json_print(text, comparison_as_json(comparison, SIZE_MAX, false));
    buffer_add_char(text, '\n');
}
