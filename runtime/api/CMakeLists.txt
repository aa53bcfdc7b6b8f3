add_library(api OBJECT aggregate.c class.c exports.c node.c snapshot.c update.c)
target_link_libraries(api PUBLIC runtime)

# For each library that holds the API. It has exit handlers and may have a thread, so it stays
# loaded. Calls into libc are bound at start-up: lazy binding needs kilobytes of the caller's stack.
# Further arguments are install()'s.
function(hold_api library)
    target_link_libraries(${library} PRIVATE api runtime)
    target_link_options(${library} PRIVATE LINKER:-z,now LINKER:-z,nodelete
                        LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/iotree.map)
    install(TARGETS ${library} ${ARGN} DESTINATION lib)
endfunction()

add_library(libiotree SHARED standalone.c)
set_target_properties(libiotree PROPERTIES OUTPUT_NAME iotree EXPORT_NAME iotree
                      VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(libiotree INTERFACE $<INSTALL_INTERFACE:include>)
hold_api(libiotree EXPORT iotree)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/iotree DESTINATION include)

# A program can be built against the build tree too.
if(NOT EXISTS ${PROJECT_BINARY_DIR}/include)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()
