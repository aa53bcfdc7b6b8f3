add_library(analysis STATIC blind_spots.c directories.c overlap.c processes.c profile.c traffic.c)
target_link_libraries(analysis PUBLIC joblog)
