file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(observer STATIC ${sources})
target_link_libraries(observer PUBLIC kernel_counts job_folder Threads::Threads ${EV_LIBRARY})
target_include_directories(observer SYSTEM PUBLIC ${EV_INCLUDE_DIR})
