/* A program with counters of its own: it counts the words of files.
 *
 *     cc word-count.c -o word-count -liotree
 *     IOTREE_STATS_DEST=stderr ./word-count FILE...
 *
 * It is C99, and C++ too.
 */
#include <ctype.h>
#include <iotree/iotree.h>
#include <stdio.h>

enum { WORDS, LETTERS, LONGEST, SHORTEST, READING, COUNTERS };

static const iotree_counter_t counters[COUNTERS] = {
    {"words", IOTREE_COUNT, IOTREE_SUM, "runs of letters"},
    {"letters", IOTREE_BYTES, IOTREE_SUM, "bytes in them"},
    {"longest", IOTREE_BYTES, IOTREE_MAX, "the longest word"},
    {"shortest", IOTREE_BYTES, IOTREE_MIN, "the shortest word"},
    {"reading", IOTREE_NANOSECONDS, IOTREE_SUM, "time spent on the file"},
};

static unsigned long count_words(FILE *file, iotree_node_t *node)
{
    uint64_t start = iotree_now();
    unsigned long words = 0;
    uint64_t length = 0;
    int c;

    do {
        c = getc(file);
        if (isalpha(c)) {
            length++;
        } else if (length > 0) {
            iotree_add(node, WORDS, 1);
            iotree_add(node, LETTERS, length);
            iotree_max(node, LONGEST, length);
            iotree_min(node, SHORTEST, length);
            words++;
            length = 0;
        }
    } while (c != EOF);

    iotree_add_time(node, READING, start);
    return words;
}

int main(int argc, char **argv)
{
    iotree_class_t *text;
    iotree_status_t status = iotree_class_register(&text, "text", "a file", counters, COUNTERS);

    if (status != IOTREE_OK)
        fprintf(stderr, "no statistics: %s\n", iotree_status_text(status));

    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "r");
        iotree_node_t *node;

        if (!file) {
            perror(argv[i]);
            return 1;
        }

        /* If this fails, or statistics are off, the node is NULL and updates do nothing. */
        iotree_node_create(&node, text, IOTREE_ROOT, "-%s", argv[i]);
        printf("%lu %s\n", count_words(file, node), argv[i]);
        iotree_node_free(node);
        fclose(file);
    }
    return 0;
}
