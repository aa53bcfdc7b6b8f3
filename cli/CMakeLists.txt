# Linked in, the runtimes come before a preloaded library, and UBSan obeys its log_path.
if(IOTREE_SANITIZED_COMMANDS)
    add_link_options(-static-libasan -static-libubsan)
endif()

add_library(command STATIC command.c flags.c output.c table.c)
target_link_libraries(command PUBLIC config json PkgConfig::TABLES m)
set_source_files_properties(command.c PROPERTIES COMPILE_DEFINITIONS "IOTREE_LEFT_OUT=\"${left_out}\"")

file(GLOB sources CONFIGURE_DEPENDS *.c doctor/*.c parse/*.c run/*.c show/*.c summary/*.c)
list(FILTER sources EXCLUDE REGEX "/cli/(main|command|flags|output|table)[.]c$")
add_library(commands STATIC ${sources})
target_link_libraries(commands PUBLIC command analysis jobs dump_readers mpi_abi observer
                      Threads::Threads ${CMAKE_DL_LIBS} m)

add_executable(iotree main.c)
target_link_libraries(iotree PRIVATE commands)
install(TARGETS iotree DESTINATION bin)

add_executable(signal-witness witness/main.c)
target_link_libraries(signal-witness PRIVATE base)
set_target_properties(signal-witness PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/iotree)
add_dependencies(iotree iotree-names signal-witness)
install(TARGETS signal-witness DESTINATION lib/iotree)

# The folder NAME is the program lib/iotree/NAME, which `iotree NAME` becomes (command.c). The
# other arguments are its libraries.
function(add_companion name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
    list(FILTER sources EXCLUDE REGEX "/main[.]c$")
    add_library(${name}_parts STATIC ${sources})
    target_link_libraries(${name}_parts PUBLIC command ${ARGN})
    add_executable(${name} ${name}/main.c)
    target_link_libraries(${name} PRIVATE ${name}_parts)
    set_target_properties(${name} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/iotree)
    add_dependencies(iotree ${name})
    set_property(GLOBAL APPEND PROPERTY IOTREE_COMPANIONS ${name})
    install(TARGETS ${name} DESTINATION lib/iotree)
endfunction()

if(IOTREE_SYSCALLS)
    add_dependencies(iotree tracer)
endif()

if(IOTREE_TOP)
    add_companion(top job_folder log_writer dump_readers PkgConfig::CURL PkgConfig::CURSES)
endif()

if(IOTREE_COLLECT)
    add_companion(collect dump_readers PkgConfig::HTTP Threads::Threads ${EV_LIBRARY})
    target_include_directories(collect_parts SYSTEM PUBLIC ${EV_INCLUDE_DIR})
endif()

if(NOT IOTREE_REPORT)
    return()
endif()

# The page is put together at build time, around the system's copy of Chart.js 3.
file(GLOB page_parts CONFIGURE_DEPENDS report/page/*)
set(page ${CMAKE_CURRENT_BINARY_DIR}/page.html)
add_custom_command(OUTPUT ${page} DEPENDS report/assemble.cmake ${page_parts} ${CHART_JS}
                   COMMAND ${CMAKE_COMMAND} -DCHART_JS=${CHART_JS} -DLICENCE=${CHART_JS_LICENCE}
                           -DOUTPUT=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/report/assemble.cmake)

# A compiler cache doesn't know what the assembler includes, so the page is linked in as it is.
add_custom_command(OUTPUT page.o DEPENDS report/page.S ${page}
                   COMMAND ${CMAKE_C_COMPILER} -c ${CMAKE_CURRENT_SOURCE_DIR}/report/page.S -o page.o)
add_companion(report commands)
target_sources(report_parts PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.o)
