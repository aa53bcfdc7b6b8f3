add_library(analysis STATIC directories.c overlap.c processes.c profile.c traffic.c)
target_link_libraries(analysis PUBLIC joblog)
