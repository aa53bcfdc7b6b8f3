# The target `jobs` is the library of joblog/jobs.
add_companion(jobs_command log_index)
set_target_properties(jobs_command PROPERTIES OUTPUT_NAME jobs)
target_link_libraries(jobs_command PRIVATE heap_pages)
