# The package is copied into the build tree too, where it finds the libraries as in an installation.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} iotree/*.py iotree/py.typed)
foreach(source ${sources})
    configure_file(${source} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/iotree/python/${source} COPYONLY)
endforeach()
install(FILES ${sources} DESTINATION lib/iotree/python/iotree)
