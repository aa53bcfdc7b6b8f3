file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(observer STATIC ${sources})
target_link_libraries(observer PUBLIC proc job_folder Threads::Threads ${EV_LIBRARY})
target_include_directories(observer SYSTEM PUBLIC ${EV_INCLUDE_DIR})
