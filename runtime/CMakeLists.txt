add_library(runtime OBJECT runtime.c)
target_link_libraries(runtime PUBLIC transport Threads::Threads)
