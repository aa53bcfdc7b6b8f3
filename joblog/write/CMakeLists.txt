file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(log_writer STATIC ${sources})
target_link_libraries(log_writer PUBLIC log_codec naming)
