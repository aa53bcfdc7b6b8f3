# It has a folder of its own, so that only those who put that on their path get it.
add_library(darshan-util SHARED accumulate.c counter_names.c log.c)
target_link_libraries(darshan-util PRIVATE log_codec)
target_link_options(darshan-util PRIVATE LINKER:-z,defs LINKER:--exclude-libs,ALL)
set_target_properties(darshan-util PROPERTIES SOVERSION 0 PUBLIC_HEADER darshan-util.h
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/iotree/compat)
install(TARGETS darshan-util LIBRARY DESTINATION lib/iotree/compat
        PUBLIC_HEADER DESTINATION include/iotree/compat)
