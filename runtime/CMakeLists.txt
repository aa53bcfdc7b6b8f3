file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(runtime OBJECT ${sources})
target_link_libraries(runtime PUBLIC transport)

add_subdirectory(api)
