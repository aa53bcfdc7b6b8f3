file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(log_reader STATIC ${sources})
target_link_libraries(log_reader PUBLIC log_codec)
