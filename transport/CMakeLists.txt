file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(transport STATIC ${sources})
target_link_libraries(transport PUBLIC schema)
