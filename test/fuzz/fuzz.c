#include "test/fuzz/fuzz.h"

#include "transport/encode.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_file(const void *bytes, size_t size)
{
    static char path[32];
    static int fd = -1;

    if (fd < 0) {
        fd = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    INSIST(ftruncate(fd, (off_t)size) == 0 && pwrite(fd, bytes, size, 0) == (ssize_t)size);
    return path;
}

static void encode_and_decode(const struct stats_tree *tree, const struct dump_form *form)
{
    struct buffer out = {0};

    if (dump_encode(tree, form, &out) && form->encoding != ENCODING_TEXT) {
        struct cursor in = cursor_over(out.bytes, out.size);
        struct stats_tree again = {0};
        const char *cause;
        ucs_status_t status = dump_decode(&in, &again, &cause);

        INSIST(status == UCS_OK || status == UCS_ERR_EXCEEDS_LIMIT);
        stats_tree_free(&again);
    }
    buffer_free(&out);
}

void fuzz_use_tree(const struct stats_tree *tree)
{
    static const char *patterns[] = {"*E*", "!posix.*S"};
    static const struct dump_form forms[] = {
        {.encoding = ENCODING_TEXT, .grouping = GROUPING_FULL},
        {.encoding = ENCODING_TEXT, .grouping = GROUPING_SUMMARY},
        {.encoding = ENCODING_TEXT, .grouping = GROUPING_AGG, .filter = {patterns, 2}},
        {.encoding = ENCODING_JSON},
        {.encoding = ENCODING_BINARY},
        {.encoding = ENCODING_UCX},
    };

    for (size_t i = 0; i < COUNT_OF(forms); i++)
        encode_and_decode(tree, &forms[i]);
}

void fuzz_dumps(dump_decoder *decode, const void *bytes, size_t size)
{
    struct cursor in = cursor_over(bytes, size);

    for (ucs_status_t status = UCS_OK; status == UCS_OK && in.left > 0;) {
        struct stats_tree tree = {0};
        const char *cause;
        size_t before = in.left;

        status = decode(&in, &tree, &cause);
        if (status == UCS_OK) {
            INSIST(tree.root && in.left < before);
            fuzz_use_tree(&tree);
        }
        stats_tree_free(&tree);
    }
}
