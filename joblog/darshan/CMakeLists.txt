pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
find_package(BZip2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(log_codec STATIC ${sources})
target_link_libraries(log_codec PUBLIC schema PkgConfig::ISAL PRIVATE BZip2::BZip2)
