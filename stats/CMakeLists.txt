file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(stats STATIC ${sources})
target_link_libraries(stats PUBLIC config)

add_subdirectory(schema)
