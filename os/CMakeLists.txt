add_library(os STATIC arena.c birth.c clock.c executable.c file.c lock.c pages.c)
