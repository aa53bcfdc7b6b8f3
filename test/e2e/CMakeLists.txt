function(add_pytest name source markers)
    add_test(NAME ${name} COMMAND ${IOTREE_PYTHON} -B -m pytest -m ${markers} ${source})
    set_tests_properties(${name} PROPERTIES
                         ENVIRONMENT IOTREE_TEST_BUILD=${PROJECT_BINARY_DIR}
                         LABELS e2e SKIP_RETURN_CODE ${SKIPPED} TIMEOUT 600)
endfunction()

# test_NAME.py is the test e2e.NAME. Those of its cases that need a peer or the shared folder are
# tests of their own, so that skipping them hides nothing about the others.
file(GLOB sources CONFIGURE_DEPENDS test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})

foreach(source ${sources})
    string(REGEX REPLACE ".*/test_(.*)[.]py$" "e2e.\\1" name ${source})
    file(READ ${source} text)

    add_pytest(${name} ${source} "not peer and not shared")
    if(text MATCHES "[(, ](darshan|darshan_serial|later_hdf5|pydarshan|ucx|scorep|ior|pythons|torch|parquet)(,|[)]:)")
        add_pytest(${name}.peer ${source} "peer")
    endif()
    if(text MATCHES "[(, ]shared(,|[)]:)")
        add_pytest(${name}.shared ${source} "shared and not peer")
    endif()
endforeach()

# The tests of the commands again, on the installation that .ci/sanitize puts together.
if(IOTREE_SANITIZED_COMMANDS)
    foreach(name attach collect diff doctor epochs findings job launched ledger logs merge mpi_log
                 observer parse parse_versions prometheus recover report run settings show_dumps
                 signals sites tending top traces udp who live_phases parse_trailer phases ucx
                 index questions site_report live_loads live_access live_page diff_page)
        add_pytest(sanitized.${name} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py
                   "not peer and not shared")
        set_tests_properties(sanitized.${name} PROPERTIES LABELS commands
                             ENVIRONMENT IOTREE_TEST_BUILD=${PROJECT_BINARY_DIR}/mixed)
    endforeach()
endif()
