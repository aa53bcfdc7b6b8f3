# Puts the style and the scripts into a folder's page.html, with their digests in its security policy.
# Usage: cmake -DFOLDER=DIR -DCHART_JS=FILE -DLICENCE=FILE -DOUTPUT=FILE -P assemble.cmake
cmake_minimum_required(VERSION 3.20)

# Sets NAME_digest to the SHA-256 of the variable NAME, in base 64.
function(set_digest name)
    set(digits ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
    string(SHA256 hex "${${name}}")

    foreach(place RANGE 42)
        math(EXPR start "${place} * 6 / 4")
        string(SUBSTRING ${hex}0 ${start} 2 pair)
        math(EXPR index "(0x${pair} >> (2 - ${place} % 2 * 2)) & 63")
        string(SUBSTRING ${digits} ${index} 1 digit)
        string(APPEND text ${digit})
    endforeach()
    set(${name}_digest sha256-${text}= PARENT_SCOPE)
endfunction()

# The modules become one, each after those that it imports, so they share their top-level names.
function(add_module path)
    get_property(added GLOBAL PROPERTY added)
    if(path IN_LIST added)
        return()
    endif()
    set_property(GLOBAL APPEND PROPERTY added ${path})

    file(READ ${path} text)
    cmake_path(GET path PARENT_PATH folder)
    string(REGEX MATCHALL "'[./a-z_]+[.]js" imports "${text}")
    foreach(import ${imports})
        string(REPLACE "'" "" import ${import})
        cmake_path(ABSOLUTE_PATH import BASE_DIRECTORY ${folder} NORMALIZE)
        add_module(${import})
    endforeach()

    string(REGEX REPLACE "import {[^}]*} from [^\n]*\n" "" text "${text}")
    set(script "${script}\n${text}" PARENT_SCOPE)
endfunction()

add_module(${FOLDER}/main.js)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css style)
if(NOT EXISTS ${FOLDER}/page.html)
    set(FOLDER ${CMAKE_CURRENT_LIST_DIR})
endif()
file(READ ${FOLDER}/page.html page)
if(script MATCHES "new Chart[(]")
    file(READ ${CHART_JS} library)
endif()
if(library AND EXISTS "${LICENCE}")
    file(READ ${LICENCE} licence)
    string(PREPEND library "/* The charts are drawn by Chart.js, under these terms:\n\n${licence}*/\n")
endif()

foreach(name style library script)
    if("${${name}}" MATCHES "<!--|</[sS][cCtT]")
        message(FATAL_ERROR "The page's ${name} holds ${CMAKE_MATCH_0}, which would break it")
    endif()
    set_digest(${name})
endforeach()

string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "${page}")
