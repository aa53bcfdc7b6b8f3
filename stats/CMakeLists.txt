add_library(stats STATIC class.c codec.c lane.c merge.c node.c shard.c snapshot.c spool.c tree.c
                         view.c)
target_link_libraries(stats PUBLIC bytes)
