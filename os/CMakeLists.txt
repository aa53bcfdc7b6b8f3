add_library(os STATIC arena.c clock.c file.c lock.c pages.c)
