add_library(plain_names STATIC plain_name.c)
target_link_libraries(plain_names PUBLIC base)

# Its name has the release, because it shares structures with whatever loads it. The demangler of
# C++ is in its runtime library.
add_library(iotree-names MODULE debug_info.c)
set_target_properties(iotree-names PROPERTIES PREFIX "" OUTPUT_NAME names-${PROJECT_VERSION}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/iotree)
target_link_libraries(iotree-names PRIVATE plain_names PkgConfig::DW -l:libstdc++.so.6)
target_link_options(iotree-names PRIVATE LINKER:-z,defs)
install(TARGETS iotree-names DESTINATION lib/iotree)

add_library(naming STATIC naming.c)
target_link_libraries(naming PUBLIC schema)
