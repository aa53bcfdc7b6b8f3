add_library(config STATIC glob.c settings.c)
target_link_libraries(config PUBLIC bytes)
