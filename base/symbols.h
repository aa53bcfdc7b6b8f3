/* The dynamic symbols of a loaded object, read from its own tables. Unlike dlsym, these take no
 * lock, allocate nothing and leave dlerror alone, so any thread or signal handler may call them. */
#ifndef IOTREE_BASE_SYMBOLS_H
#define IOTREE_BASE_SYMBOLS_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* NULL unless the object itself defines it. */
void *symbol_address(const struct link_map *object, const char *name);

/* The version that an object gives to a symbol that it defines; NULL if it gives none. */
const char *symbol_version(const struct link_map *object, const char *name);

/* Whether an object uses or defines any symbol that starts with `prefix`. */
bool symbols_have_prefix(const struct link_map *object, const char *prefix);

#endif
