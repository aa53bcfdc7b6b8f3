# `cpack` in the build folder makes a tarball, a .deb where there is dpkg, and an RPM where there is
# rpmbuild.
find_program(DPKG dpkg)
find_program(RPMBUILD rpmbuild)

set(CPACK_GENERATOR TGZ)
if(NOT CMAKE_CROSSCOMPILING AND NOT IOTREE_LIBC_ONLY)
    if(DPKG)
        list(APPEND CPACK_GENERATOR DEB)
    endif()
    if(RPMBUILD)
        list(APPEND CPACK_GENERATOR RPM)
    endif()
endif()

set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The iotree authors")

set(description
    "iotree counts the file I/O of a whole process tree or MPI job, file by file
and without recompiling, and writes one log that Darshan's tools open.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "${description}")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# CPack's own shlibs file would list the drop-in library too, which is not on the loader's path.
set(control ${PROJECT_BINARY_DIR}/packaging)
set(provider "${PROJECT_VERSION_MAJOR} iotree (>= ${PROJECT_VERSION})")
file(WRITE ${control}/shlibs "libiotree ${provider}\nlibiotree-reader ${provider}\n")
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE BSD-3-Clause)
set(CPACK_RPM_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_RPM_PACKAGE_GROUP Development/Tools)
set(CPACK_RPM_PACKAGE_DESCRIPTION "${description}")
set(CPACK_RPM_PACKAGE_RELOCATABLE ON)

# Other packages own these folders.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/lib/cmake /usr/lib/pkgconfig /usr/share/bash-completion
    /usr/share/bash-completion/completions /usr/share/man /usr/share/man/man1 /usr/share/man/man3
    /usr/share/modulefiles)

# The libraries under lib/iotree are not on the loader's path, and the probes only stand in for
# glibc's symbol versions, so the package must not offer them to others.
set(CPACK_RPM_SPEC_MORE_DEFINE
    "%define __provides_exclude_from ^.*/lib/(iotree/.*|libiotree-preload[.]so)$
%define _build_id_links none")

# The default would compress the manual pages, which then are not those of the package's list.
set(CPACK_RPM_SPEC_INSTALL_POST /bin/true)

file(WRITE ${control}/ldconfig "/sbin/ldconfig\n")
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${control}/ldconfig)
set(CPACK_RPM_POST_UNINSTALL_SCRIPT_FILE ${control}/ldconfig)

include(CPack)
