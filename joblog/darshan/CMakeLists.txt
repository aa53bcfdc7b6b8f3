find_package(ZLIB REQUIRED)
find_path(BZIP2_INCLUDE_DIR bzlib.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(log_codec STATIC ${sources})
target_link_libraries(log_codec PUBLIC schema PRIVATE ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
