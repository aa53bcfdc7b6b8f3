# These run outside the profiled process, and call malloc and json-c.
set(readers decode.c json_reader.c listener.c reassembly.c)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources ${readers})
add_library(transport STATIC ${sources})
target_link_libraries(transport PUBLIC schema)

if(NOT IOTREE_LIBC_ONLY)
    add_library(dump_readers STATIC ${readers})
    target_link_libraries(dump_readers PUBLIC transport json)
endif()
