# All that the preloaded library takes from here.
set(in_process folder.c machine.c manifest.c pack.c spool_name.c)
add_library(job_folder STATIC ${in_process})
target_link_libraries(job_folder PUBLIC stats)

if(IOTREE_LIBC_ONLY)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources ${in_process})
add_library(jobs STATIC ${sources})
target_link_libraries(jobs PUBLIC job_folder log_reader log_writer)
