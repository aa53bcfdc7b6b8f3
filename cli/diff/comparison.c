#include "cli/diff/comparison.h"

#include "base/escape.h"
#include "base/human.h"
#include "cli/output.h"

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

/* Changes are spelled here as json_print would, since an object for each of a million files would
 * take longer than all the rest. */

static void add_name(struct buffer *out, const char *name, bool is_for_page)
{
    struct buffer line = {0};

    if (is_for_page)
        escape_line(&line, name);
    buffer_add_text(out, "{ \"name\": ");
    escape_json(out, is_for_page ? buffer_text(&line) : name);
    out->failed |= line.failed;
    buffer_free(&line);
}

static void add_real(struct buffer *out, double real)
{
    buffer_format(out, "%.15g", isfinite(real) ? real : 0);
}

static void add_change(struct buffer *out, const struct change *change, bool is_for_page)
{
    add_name(out, change->sides[change->sides[1].name != NULL].name, is_for_page);
    buffer_add_text(out, ", \"change\": ");
    add_real(out, change_seconds(change));

    for (unsigned side = 0; side < SIDES; side++) {
        const struct change_side *figures = &change->sides[side];

        BUFFER_JOIN(out, ", \"", side_keys[side], "\": ", figures->name ? "" : "null");
        if (!figures->name)
            continue;

        add_name(out, figures->name, is_for_page);
        buffer_add_text(out, ", \"seconds\": ");
        add_real(out, figures->seconds);
        buffer_add_text(out, ", \"calls\": ");
        buffer_add_unsigned(out, figures->calls);
        buffer_add_text(out, ", \"bytes\": ");
        buffer_add_unsigned(out, figures->bytes);
        buffer_add_text(out, " }");
    }
    buffer_add_text(out, " }");
}

static void put_changes(json_object *parent, const char *key, const struct buffer *changes,
                        size_t most, bool is_for_page)
{
    struct buffer column = {0};

    BUFFER_EACH (const struct change, change, changes) {
        if (most-- == 0)
            break;
        add_change(json_column_next(&column), change, is_for_page);
    }
    json_put_column(parent, key, &column);
}

static json_object *as_json(const struct comparison *comparison, size_t most_files,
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

json_object *comparison_for_page(const struct comparison *comparison, size_t most_files)
{
    return as_json(comparison, most_files, true);
}

/* The files are the object's last member. It is printed with none, and they go in before its end.
 */
void comparison_add_json(struct buffer *text, const struct comparison *comparison)
{
    static const char end[] = "] }";
    const char *separator = "";

    json_print(text, as_json(comparison, 0, false));
    if (text->failed)
        return;

    text->size -= strlen(end);
    BUFFER_EACH (const struct change, change, &comparison->difference.files) {
        buffer_add_text(text, separator);
        add_change(text, change, false);
        separator = ",";
        if (!output_drain(text, stdout))
            return;
    }
    BUFFER_JOIN(text, end, "\n");
}
