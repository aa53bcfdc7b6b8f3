# The pages are made from what the product says of itself: the header, and the option tables.
set(make_page ${CMAKE_CURRENT_SOURCE_DIR}/make-page ${PROJECT_VERSION})
set(header ${PROJECT_SOURCE_DIR}/include/iotree/iotree.h)

set(pages man3/iotree.3)
add_custom_command(OUTPUT man3/iotree.3 COMMAND ${make_page} api ${header}
                   DEPENDS make-page api.awk ${header} VERBATIM)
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
