# Its name has the release, because it shares structures with the probes that load it.
add_library(iotree-mpi MODULE job_wide.c joint_log.c shared_files.c shutdown.c team.c)
set_target_properties(iotree-mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi-${PROJECT_VERSION}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/iotree)
target_link_libraries(iotree-mpi PRIVATE jobs)
target_link_options(iotree-mpi PRIVATE LINKER:-z,defs)
install(TARGETS iotree-mpi DESTINATION lib/iotree)
