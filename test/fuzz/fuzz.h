/* What the fuzz targets share. docs/fuzzing.md tells how to run them. */
#ifndef IOTREE_TEST_FUZZ_H
#define IOTREE_TEST_FUZZ_H

#include "transport/decode.h"

#include <stdlib.h>

/* Each target defines it, under the name that libFuzzer calls. */
int fuzz_one(const uint8_t *bytes, size_t size) __asm__("LLVMFuzzerTestOneInput");

/* A broken promise is a finding. */
#define INSIST(condition) ((condition) ? (void)0 : abort())

/* The path of a file in memory that holds these bytes, until the next call. */
const char *fuzz_file(const void *bytes, size_t size);

/* Groups, filters and encodes a tree in every way. What is encoded must decode again. */
void fuzz_use_tree(const struct stats_tree *tree);

typedef ucs_status_t dump_decoder(struct cursor *in, struct stats_tree *tree, const char **cause);

/* Decodes dumps until one fails, and uses each. */
void fuzz_dumps(dump_decoder *decode, const void *bytes, size_t size);

/* Does with a log what `parse`, `summary`, `show` and `merge` do. */
void fuzz_use_log(const char *path);

#endif
