pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
find_package(ZLIB REQUIRED)
find_path(BZIP2_INCLUDE_DIR bzlib.h REQUIRED)

add_library(joblog STATIC
    header.c id_table.c module.c ranks.c record.c tail.c trailer.c
    deflate.c deflate_bulk.c job.c job_id.c job_intake.c job_region.c log_file.c trailer_writer.c
    details.c heatmap_writer.c layout.c trace_writer.c
    decoder.c inflate.c job_info.c upgrade.c accumulator.c summary_record.c
    reader.c reader_records.c reader_region.c reader_trailer.c)
target_link_libraries(joblog PUBLIC schema
                      PRIVATE PkgConfig::DEFLATE ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
