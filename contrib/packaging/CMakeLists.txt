# What an installation holds beside programs, libraries and headers. No file in it names the prefix.
install(EXPORT iotree NAMESPACE iotree:: FILE iotree-config.cmake DESTINATION lib/cmake/iotree)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(iotree-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/iotree-config-version.cmake DESTINATION lib/cmake/iotree)

function(install_pkg_config library description)
    configure_file(library.pc.in ${library}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc DESTINATION lib/pkgconfig)
endfunction()

install_pkg_config(iotree "Counters of your own, in the tree that iotree's I/O probes count into")
if(TARGET iotree-reader)
    install_pkg_config(iotree-reader "Reads the job logs of iotree and Darshan")
endif()

install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME iotree)
install(FILES ../modulefile DESTINATION share/modulefiles/iotree RENAME ${PROJECT_VERSION})
install(DIRECTORY ../examples ../monitoring DESTINATION share/doc/iotree/contrib)
install(PROGRAMS ../slurm/check ../slurm/epilog ../slurm/task-prolog DESTINATION share/iotree/slurm)
install(FILES ../slurm/iotree.conf DESTINATION share/iotree/slurm)
install(DIRECTORY ../../docs DESTINATION share/doc/iotree)
install(FILES ../../README.md DESTINATION share/doc/iotree)
install(FILES ../../LICENSE DESTINATION share/doc/iotree RENAME copyright)

# The report program holds Chart.js.
if(TARGET report AND CHART_JS_LICENCE)
    install(FILES ${CHART_JS_LICENCE} DESTINATION share/doc/iotree RENAME copyright.chart.js)
endif()

add_subdirectory(man)
