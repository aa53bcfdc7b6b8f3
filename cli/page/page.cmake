# Links into a target the string NAME: one HTML file, made of FOLDER/page.html, FOLDER/main.js, the
# modules that it imports, and this folder's style. A page that draws with Chart.js gets that too.
# Without a page.html of its own, a folder gets the one here, which is for packed.js.
function(add_page target name folder)
    set(common ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set(page ${CMAKE_CURRENT_BINARY_DIR}/${name}.html)
    cmake_path(ABSOLUTE_PATH folder)

    file(GLOB parts CONFIGURE_DEPENDS ${common}/*.* ${folder}/*)
    if(EXISTS "${CHART_JS}")
        list(APPEND parts ${CHART_JS})
    endif()
    add_custom_command(OUTPUT ${page} DEPENDS ${parts}
                       COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DCHART_JS=${CHART_JS}
                               -DLICENCE=${CHART_JS_LICENCE} -DOUTPUT=${page}
                               -P ${common}/assemble.cmake)

    # A compiler cache doesn't know what the assembler includes, so the page is linked in as it is.
    add_custom_command(OUTPUT ${name}.o DEPENDS ${page} VERBATIM
                       COMMAND ${CMAKE_C_COMPILER} -DPAGE_NAME=${name} "-DPAGE_FILE=\"${name}.html\""
                               -c ${common}/page.S -o ${name}.o)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
endfunction()
