file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(log_index STATIC ${sources})
target_link_libraries(log_index PUBLIC analysis PkgConfig::SQLITE Threads::Threads)

add_library(heap_pages OBJECT heap/pages.c)
