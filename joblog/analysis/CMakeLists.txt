file(GLOB sources CONFIGURE_DEPENDS *.c rules/*.c)
add_library(analysis STATIC ${sources})
target_link_libraries(analysis PUBLIC log_reader json m)
