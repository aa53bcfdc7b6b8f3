find_library(EV_LIBRARY ev REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(iotree ${sources})
target_link_libraries(iotree PRIVATE analysis joblog transport config ${EV_LIBRARY} m)
install(TARGETS iotree DESTINATION bin)
