# Of the runtime it takes the tree's start and its dumps, without the constructor and the triggers.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(tracer ${sources} "$<FILTER:$<TARGET_OBJECTS:runtime>,INCLUDE,/(runtime|dumps|phase)[.]c>")
target_link_libraries(tracer PRIVATE counting job_folder proc transport PkgConfig::SECCOMP)
set_target_properties(tracer PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/iotree)
install(TARGETS tracer DESTINATION lib/iotree)
