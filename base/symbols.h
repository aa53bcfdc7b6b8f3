/* The dynamic symbols of loaded objects, read from their own tables. Unlike dlsym, these allocate
 * nothing, leave dlerror alone and, but for symbol_owner, take no lock, so any thread or signal
 * handler may call them. */
#ifndef IOTREE_BASE_SYMBOLS_H
#define IOTREE_BASE_SYMBOLS_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* The program or library that this code is linked into; NULL if the loader doesn't list it. */
const struct link_map *symbols_own_object(void);

/* NULL unless the object itself defines it. It is of the default version if `version` is NULL, or
 * one that the object doesn't have for it. */
void *symbol_address(const struct link_map *object, const char *name, const char *version);

/* The version that an object gives to a symbol that it defines; NULL if it gives none. */
const char *symbol_version(const struct link_map *object, const char *name);

/* The first object from `first` on that defines a symbol, or NULL. This search ends at libc, before
 * the part of the list that dlopen and dlclose change. */
const struct link_map *symbol_owner_up_to_libc(const struct link_map *first, const char *name);

/* The same, but if need be it takes the list's lock and goes on to the end. */
const struct link_map *symbol_owner(const struct link_map *first, const char *name);

/* Whether an object uses or defines any symbol that starts with `prefix`. */
bool symbols_have_prefix(const struct link_map *object, const char *prefix);

/* Whether an object was linked so that dlclose never unloads it. */
bool symbols_stay_loaded(const struct link_map *object);

#endif
