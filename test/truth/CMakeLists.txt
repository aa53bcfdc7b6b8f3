# `run_flags` go to `iotree run`.
function(add_truth name)
    add_test(NAME truth.${name}
             COMMAND ${IOTREE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check --jobs 1
                     --run "'$<TARGET_FILE:iotree>' run --quiet ${run_flags} --log-dir {logs} --"
                     ${ARGN})
    set_tests_properties(truth.${name} PROPERTIES
                         LABELS truth SKIP_RETURN_CODE ${SKIPPED} TIMEOUT 900)
endfunction()

# Each case is a test, and each family of cases is one more, read with Darshan's own parser.
file(GLOB sources CONFIGURE_DEPENDS cases/[a-z]*-*)

foreach(source ${sources})
    cmake_path(GET source STEM case)
    add_truth(${case} --parser "'$<TARGET_FILE:iotree>' parse" ${case})

    file(STRINGS ${source} mpi_lines REGEX "^(//|#|!) (ranks|mpi): ")
    if(mpi_lines AND NOT mpi_lines MATCHES "mpi: ")
        add_truth(${case}.mpich --mpi mpich --parser "'$<TARGET_FILE:iotree>' parse" ${case})
    endif()

    string(REGEX MATCH "^[a-z]+" family ${case})
    if(NOT TEST truth.${family}.peer)
        add_truth(${family}.peer --peer-parser "${family}-*")
        list(APPEND families ${family})
    endif()
endforeach()

if(NOT IOTREE_SYSCALLS)
    return()
endif()

# Under the tracer, each family again; and the POSIX cases as static programs, which only it sees.
set(run_flags --syscalls)
foreach(family ${families})
    add_truth(${family}.syscalls --parser "'$<TARGET_FILE:iotree>' parse" "${family}-*")
endforeach()

file(GLOB cases RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cases cases/posix-*.c)
list(FILTER cases EXCLUDE REGEX "library")
list(TRANSFORM cases REPLACE "[.]c$" "")
add_truth(posix.static --cflags=-static --parser "'$<TARGET_FILE:iotree>' parse" ${cases})
