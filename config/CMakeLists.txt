file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(config STATIC ${sources})
target_link_libraries(config PUBLIC base)
