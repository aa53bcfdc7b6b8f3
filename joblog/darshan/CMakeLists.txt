file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(log_codec STATIC ${sources})
target_link_libraries(log_codec PUBLIC schema PkgConfig::ISAL PRIVATE BZip2::BZip2)
