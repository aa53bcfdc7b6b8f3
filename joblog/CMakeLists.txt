pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
find_package(ZLIB REQUIRED)

add_library(joblog STATIC
    header.c id_table.c module.c ranks.c record.c tail.c trailer.c
    deflate.c job.c job_id.c job_region.c log_file.c trailer_writer.c
    inflate.c job_info.c reader.c)
target_link_libraries(joblog PUBLIC schema PRIVATE PkgConfig::DEFLATE ZLIB::ZLIB)
