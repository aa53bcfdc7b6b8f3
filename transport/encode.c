#include "transport/encode.h"

#include "transport/text.h"

bool dump_encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out)
{
    if (form->encoding != ENCODING_TEXT)
        return false;

    text_encode(tree, out);
    return !out->failed;
}
