add_subdirectory(scorep)
