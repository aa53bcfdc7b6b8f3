add_library(transport STATIC dump.c text.c)
target_link_libraries(transport PUBLIC stats config)
