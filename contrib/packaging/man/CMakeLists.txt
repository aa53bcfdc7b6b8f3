# The pages are made from what the product says of itself: the headers, and the option tables.
set(make_page ${CMAKE_CURRENT_SOURCE_DIR}/make-page ${PROJECT_VERSION})
set(pages "")

# The page of a library, and a link to it under the name of each function in its header.
function(add_api_page library header)
    set(header ${PROJECT_SOURCE_DIR}/include/iotree/${header})
    add_custom_command(OUTPUT man3/${library}.3 COMMAND ${make_page} api ${header} ${library}
                       DEPENDS make-page api.awk ${header} VERBATIM)
    set(pages ${pages} man3/${library}.3 PARENT_SCOPE)
endfunction()

add_api_page(iotree iotree.h)
if(TARGET iotree-reader)
    add_api_page(iotree-reader reader.h)
endif()
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man3 DESTINATION share/man)

if(TARGET iotree AND (CMAKE_CROSSCOMPILING_EMULATOR OR NOT CMAKE_CROSSCOMPILING))
    get_property(companions GLOBAL PROPERTY IOTREE_COMPANIONS)
    list(APPEND pages man1/iotree.1)
    add_custom_command(OUTPUT man1/iotree.1
                       COMMAND ${make_page} commands $<TARGET_FILE:iotree>
                               ${CMAKE_CROSSCOMPILING_EMULATOR}
                       DEPENDS make-page iotree ${companions} VERBATIM)
    install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 DESTINATION share/man)
else()
    message(STATUS "There will be no iotree(1): it is made by running iotree")
endif()

add_custom_target(man ALL DEPENDS ${pages})
