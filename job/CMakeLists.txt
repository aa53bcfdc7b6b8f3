# All that the preloaded library takes from here.
add_library(job_folder STATIC facts.c folder.c listing.c machine.c manifest.c pack.c spool_name.c)
target_link_libraries(job_folder PUBLIC stats)

if(IOTREE_LIBC_ONLY)
    return()
endif()

add_library(job STATIC
    epoch.c family.c process.c spools.c
    carried.c import.c import_details.c join.c late.c roster.c sharing.c
    census.c finish.c outputs.c packer.c plan.c recovery.c remote.c)
target_link_libraries(job PUBLIC job_folder joblog)
