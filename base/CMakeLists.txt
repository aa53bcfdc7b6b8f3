file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/json[.]c$")
add_library(base STATIC ${sources})

if(NOT IOTREE_LIBC_ONLY)
    add_library(json STATIC json.c)
    target_link_libraries(json PUBLIC base PkgConfig::JSON)
endif()
