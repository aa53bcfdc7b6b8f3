add_library(fuzz OBJECT fuzz.c heap.c)
target_link_libraries(fuzz PUBLIC dump_readers)
if(IOTREE_FUZZ)
    target_link_options(fuzz INTERFACE -fsanitize=fuzzer)

    # The lists of UCX find a member's offset through a null pointer.
    target_compile_options(collect_parts PRIVATE -fno-sanitize=null,object-size)
else()
    target_sources(fuzz PRIVATE replay.c)
endif()

# targets/NAME.c is the program test/fuzz/NAME, which e2e.fuzz replays the seeds with.
add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(fuzz_${name} ${source})
    target_link_libraries(fuzz_${name} PRIVATE fuzz heap_pages)
    set_target_properties(fuzz_${name} PROPERTIES
                          OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(fuzzers fuzz_${name})
endforeach()

foreach(target fuzz_log fuzz_trailer)
    target_sources(${target} PRIVATE commands.c)
    target_link_libraries(${target} PRIVATE commands)
endforeach()
target_link_libraries(fuzz_spool PRIVATE jobs)
target_link_libraries(fuzz_manifest PRIVATE job_folder)
target_link_libraries(fuzz_pack PRIVATE job_folder)
target_link_libraries(fuzz_datagrams PRIVATE collect_parts)
target_link_libraries(fuzz_dates PRIVATE jobs_command_parts)
target_link_libraries(fuzz_small_parsers PRIVATE lustre plain_names proc transport)
