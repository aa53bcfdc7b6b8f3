find_library(EV_LIBRARY ev REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main[.]c$")
add_library(commands STATIC ${sources})
target_link_libraries(commands PUBLIC analysis job joblog transport config ${EV_LIBRARY} m)

add_executable(iotree main.c)
target_link_libraries(iotree PRIVATE commands)
install(TARGETS iotree DESTINATION bin)

# The folder NAME is the program lib/iotree/NAME, which `iotree NAME` becomes (companion.c). The
# other arguments are its libraries.
function(add_companion name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
    list(FILTER sources EXCLUDE REGEX "/main[.]c$")
    add_library(${name}_parts STATIC ${sources} command.c)
    target_link_libraries(${name}_parts PUBLIC ${ARGN})
    add_executable(${name} ${name}/main.c)
    target_link_libraries(${name} PRIVATE ${name}_parts)
    set_target_properties(${name} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/iotree)
    add_dependencies(iotree ${name})
    set_property(GLOBAL APPEND PROPERTY IOTREE_COMPANIONS ${name})
    install(TARGETS ${name} DESTINATION lib/iotree)
endfunction()

pkg_check_modules(TOP REQUIRED IMPORTED_TARGET libcurl ncursesw)
add_companion(top job_folder joblog transport PkgConfig::TOP ${EV_LIBRARY})
target_sources(top PRIVATE human.c output.c)

pkg_check_modules(HTTP REQUIRED IMPORTED_TARGET libmicrohttpd)
add_companion(collect transport PkgConfig::HTTP Threads::Threads ${EV_LIBRARY})
