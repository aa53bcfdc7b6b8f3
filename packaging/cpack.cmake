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
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# joblog/decoder.c loads these on demand, so dpkg-shlibdeps doesn't see them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libbz2-1.0, libisal2")

include(CPack)
