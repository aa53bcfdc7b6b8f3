# `cpack` in the build folder makes a .deb, where there is dpkg, and a tarball.
find_program(DPKG dpkg)

set(CPACK_GENERATOR TGZ)
if(DPKG AND NOT CMAKE_CROSSCOMPILING AND NOT IOTREE_LIBC_ONLY)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The iotree authors")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "iotree counts the file I/O of a whole process tree or MPI job, file by file
and without recompiling, and writes one log that Darshan's tools open.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# CPack's own shlibs file would list the drop-in library too, which is not on the loader's path.
set(control ${PROJECT_BINARY_DIR}/packaging)
file(WRITE ${control}/shlibs "libiotree ${PROJECT_VERSION_MAJOR} iotree (>= ${PROJECT_VERSION})\n")
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)

include(CPack)
