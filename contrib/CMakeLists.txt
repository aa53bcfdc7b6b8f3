add_subdirectory(darshan-util)
add_subdirectory(scorep)
