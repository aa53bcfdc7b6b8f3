pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)

# Debian's python3-pytest belongs to the system's interpreter, whatever comes first on PATH.
find_program(IOTREE_PYTHON python3 HINTS /usr/bin REQUIRED)

# How a test program says that it could not run.
set(SKIPPED 77)

add_library(unit OBJECT unit.c)
target_link_libraries(unit PUBLIC PkgConfig::CUNIT Threads::Threads m)
target_compile_definitions(unit PUBLIC TEST_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

add_custom_target(unit-tests)

# test/FOLDER/NAME.c is the test FOLDER.NAME, linked with the library of the folder's name or these.
set(libraries_of_api libiotree)
set(libraries_of_kernel kernel_counts)
set(libraries_of_joblog log_reader log_writer)
set(libraries_of_names plain_names)
set(libraries_of_transport dump_readers)
set(libraries_of_analysis analysis log_writer)
set(libraries_of_cli jobs_command_parts)

foreach(folder base config stats schema transport joblog names lustre kernel jobs api analysis cli)
    if(NOT libraries_of_${folder})
        set(libraries_of_${folder} ${folder})
    endif()
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    foreach(source ${sources})
        cmake_path(GET source STEM name)
        set(program test_${folder}_${name})

        add_executable(${program} ${source})
        target_link_libraries(${program} PRIVATE unit ${libraries_of_${folder}})
        set_target_properties(${program} PROPERTIES
                              RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
        add_dependencies(unit-tests ${program})
        add_test(NAME ${folder}.${name} COMMAND ${program})
        set_tests_properties(${folder}.${name} PROPERTIES LABELS unit TIMEOUT 300)
    endforeach()
endforeach()

add_subdirectory(truth)
if(left_out)
    message(STATUS "There will be no end-to-end tests or fuzzers: they need${left_out}")
else()
    add_subdirectory(e2e)
    add_subdirectory(fuzz)
endif()
