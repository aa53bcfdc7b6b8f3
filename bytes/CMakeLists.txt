add_library(bytes STATIC buffer.c escape.c human.c warn.c)
target_link_libraries(bytes PUBLIC os)
