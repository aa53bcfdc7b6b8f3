# What an installation holds beside programs, libraries and headers. No file in it names the prefix.
install(EXPORT iotree NAMESPACE iotree:: FILE iotree-config.cmake DESTINATION lib/cmake/iotree)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(iotree-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/iotree-config-version.cmake DESTINATION lib/cmake/iotree)

configure_file(iotree.pc.in iotree.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/iotree.pc DESTINATION lib/pkgconfig)

install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME iotree)
install(FILES ../modulefile DESTINATION share/modulefiles/iotree RENAME ${PROJECT_VERSION})
install(DIRECTORY ../examples ../monitoring DESTINATION share/doc/iotree/contrib)
install(DIRECTORY ../../docs DESTINATION share/doc/iotree)
install(FILES ../../README.md DESTINATION share/doc/iotree)
install(FILES ../../LICENSE DESTINATION share/doc/iotree RENAME copyright)

# The report program holds Chart.js.
if(TARGET report AND CHART_JS_LICENCE)
    install(FILES ${CHART_JS_LICENCE} DESTINATION share/doc/iotree RENAME copyright.chart.js)
endif()

add_subdirectory(man)
