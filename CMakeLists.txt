cmake_minimum_required(VERSION 3.20)
project(iotree VERSION 0.1.0 LANGUAGES C ASM DESCRIPTION "What a program did to the file system")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build" FORCE)
endif()
option(IOTREE_WERROR "Treat compiler warnings as errors" OFF)
option(IOTREE_LIBC_ONLY "Build only the libraries that need nothing but libc" OFF)
option(IOTREE_FOR_WHEEL "Build only the libraries that the Python wheel holds" OFF)
option(IOTREE_TOP "Build `iotree top`, which needs ncurses and libcurl" ON)
option(IOTREE_COLLECT "Build `iotree collect`, which needs libmicrohttpd" ON)
option(IOTREE_REPORT "Build `iotree report`, which needs Chart.js" ON)
option(IOTREE_SYSCALLS "Build `iotree run --syscalls`, which needs libseccomp" ON)
option(IOTREE_FUZZ "Link the programs of test/fuzz with libFuzzer, as the fuzz preset does" OFF)
option(IOTREE_SANITIZED_COMMANDS "Prepare the commands and their tests for the asan preset" OFF)

# The names of the parts that are left out, as one text.
set(left_out "")
foreach(part top collect report syscalls)
    string(TOUPPER IOTREE_${part} option)
    if(NOT ${option})
        string(APPEND left_out " ${part}")
    endif()
endforeach()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an installation, so that `iotree` finds its libraries in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(contrib/packaging/libraries.cmake)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${UCS_INCLUDE_DIR})
add_compile_definitions(_GNU_SOURCE IOTREE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -ffunction-sections -fdata-sections
                    $<$<BOOL:${IOTREE_WERROR}>:-Werror>)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

# Lowest first: a folder uses only those before it.
set(folders base config stats transport runtime joblog io_probes cli
            contrib/darshan-util contrib/scorep contrib/python contrib/packaging)
if(IOTREE_LIBC_ONLY)
    list(REMOVE_ITEM folders cli contrib/darshan-util)
elseif(IOTREE_FOR_WHEEL)
    list(FILTER folders EXCLUDE REGEX "^(io_probes|cli|contrib/)")
    set(CMAKE_C_FLAGS_RELEASE -O2)
endif()
foreach(folder ${folders})
    add_subdirectory(${folder})
endforeach()

if(IOTREE_FOR_WHEEL)
    return()
endif()

include(contrib/packaging/cpack.cmake)

include(CTest)
if(BUILD_TESTING AND NOT IOTREE_LIBC_ONLY)
    add_subdirectory(test)
endif()
