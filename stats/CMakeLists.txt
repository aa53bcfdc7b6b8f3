add_library(stats STATIC class.c codec.c merge.c tree.c)
target_link_libraries(stats PUBLIC bytes)
