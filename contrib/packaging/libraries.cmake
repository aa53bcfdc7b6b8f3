# Every library that the product is built with, and its least version. RHEL 9 meets them all.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Stops with what is missing, and with the option, if there is one, that does without it.
function(refuse_without what option)
    if(option)
        set(other_way ", or leave that part out with -D${option}=OFF")
    endif()
    message(FATAL_ERROR "iotree needs ${what}. Install it (contrib/install-packages build names "
                        "the packages)${other_way}.")
endfunction()

# Makes the target PkgConfig::NAME.
function(need_package name package version)
    pkg_check_modules(${name} IMPORTED_TARGET ${package}>=${version})
    if(NOT ${name}_FOUND)
        refuse_without("${package} ${version} or later" "${ARGN}")
    endif()
endfunction()

# Only its headers are used, and khash.h is the newest of them.
find_path(UCS_INCLUDE_DIR ucs/datastruct/khash.h)
if(NOT UCS_INCLUDE_DIR)
    refuse_without("the headers of UCX 1.9 or later" "")
endif()

if(IOTREE_LIBC_ONLY)
    return()
endif()

need_package(JSON json-c 0.14)
need_package(ISAL libisal 2.29)

find_package(BZip2 1.0.6)
if(NOT BZIP2_FOUND)
    refuse_without("bzip2 1.0.6 or later" "")
endif()

if(IOTREE_FOR_WHEEL)
    return()
endif()

need_package(DW libdw 0.176)
need_package(TABLES smartcols 2.32)
need_package(SQLITE sqlite3 3.24)

find_library(EV_LIBRARY ev)
find_path(EV_INCLUDE_DIR ev.h PATH_SUFFIXES libev)
if(EV_INCLUDE_DIR)
    file(STRINGS ${EV_INCLUDE_DIR}/ev.h is_ev_4 REGEX "define EV_VERSION_MAJOR +[4-9]")
endif()
if(NOT EV_LIBRARY OR NOT is_ev_4)
    refuse_without("libev 4 or later" "")
endif()

if(IOTREE_TOP)
    need_package(CURL libcurl 7.66 IOTREE_TOP)
    need_package(CURSES ncursesw 6.1 IOTREE_TOP)
endif()

if(IOTREE_COLLECT)
    need_package(HTTP libmicrohttpd 0.9.71 IOTREE_COLLECT)
endif()

if(IOTREE_SYSCALLS)
    need_package(SECCOMP libseccomp 2.5 IOTREE_SYSCALLS)
endif()

if(IOTREE_REPORT)
    find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js)
    find_file(CHART_JS_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js NO_DEFAULT_PATH)
    if(NOT EXISTS "${CHART_JS}")
        refuse_without("the chart.min.js of Chart.js 3, which -DCHART_JS=FILE names" IOTREE_REPORT)
    endif()
endif()
