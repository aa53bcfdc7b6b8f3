function(add_truth name)
    add_test(NAME truth.${name}
             COMMAND ${IOTREE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check --jobs 1
                     --run "'$<TARGET_FILE:iotree>' run --quiet --log-dir {logs} --" ${ARGN})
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
    endif()
endforeach()
