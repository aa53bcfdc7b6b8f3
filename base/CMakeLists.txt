file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/json[.]c$")
add_library(base STATIC ${sources})
