file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(live STATIC ${sources})
target_link_libraries(live PUBLIC command schema)
