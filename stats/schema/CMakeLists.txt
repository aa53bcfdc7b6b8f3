file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(schema STATIC ${sources})
target_link_libraries(schema PUBLIC stats)
