# Linked in, the runtimes come before a preloaded library, and UBSan obeys its log_path.
if(IOTREE_SANITIZED_COMMANDS)
    add_link_options(-static-libasan -static-libubsan)
endif()

add_library(command STATIC command.c flags.c output.c table.c)
target_link_libraries(command PUBLIC config json PkgConfig::TABLES m)
set_source_files_properties(command.c PROPERTIES COMPILE_DEFINITIONS "IOTREE_LEFT_OUT=\"${left_out}\"")

file(GLOB sources CONFIGURE_DEPENDS *.c diff/*.c doctor/*.c page/*.c parse/*.c run/*.c show/*.c summary/*.c)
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

# The calling folder is the program lib/iotree/NAME, which `iotree NAME` becomes (command.c). The
# other arguments are its libraries.
function(add_companion name)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    list(FILTER sources EXCLUDE REGEX "/main[.]c$")
    add_library(${name}_parts STATIC ${sources})
    target_link_libraries(${name}_parts PUBLIC command ${ARGN})
    add_executable(${name} main.c)
    target_link_libraries(${name} PRIVATE ${name}_parts)
    set_target_properties(${name} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/iotree)
    add_dependencies(iotree ${name})
    set_property(GLOBAL APPEND PROPERTY IOTREE_COMPANIONS ${name})
    install(TARGETS ${name} DESTINATION lib/iotree)
endfunction()

include(page/page.cmake)
add_page(commands diff_page diff/page)

if(IOTREE_SYSCALLS)
    add_dependencies(iotree tracer)
endif()

add_subdirectory(jobs)
add_subdirectory(live)
foreach(name top collect report)
    string(TOUPPER IOTREE_${name} option)
    if(${option})
        add_subdirectory(${name})
    endif()
endforeach()
