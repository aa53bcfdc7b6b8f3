add_library(schema STATIC calls.c classes.c live.c lustre.c record_id.c)
target_link_libraries(schema PUBLIC stats)
