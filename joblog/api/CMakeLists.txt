set(symbols ${CMAKE_CURRENT_SOURCE_DIR}/reader.map)

add_library(iotree-reader SHARED documents.c log.c rows.c traces.c)
target_link_libraries(iotree-reader PRIVATE analysis)
target_link_options(iotree-reader PRIVATE LINKER:-z,defs LINKER:--version-script=${symbols})
target_include_directories(iotree-reader INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(iotree-reader PROPERTIES EXPORT_NAME reader LINK_DEPENDS ${symbols}
                      VERSION ${PROJECT_VERSION} SOVERSION 0)
install(TARGETS iotree-reader EXPORT iotree DESTINATION lib)
