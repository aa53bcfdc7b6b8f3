/* Preloaded, it shows what the loader takes for any library at all. */
int empty_library_is_loaded = 1;
