# The tree is libiotree's. From the other folders it takes only the matching of globs and warnings.
add_library(iotree_scorep MODULE metrics.c plugin.c)
target_link_libraries(iotree_scorep PRIVATE libiotree stats)
target_link_options(iotree_scorep PRIVATE LINKER:-z,defs LINKER:--exclude-libs,ALL)
set_target_properties(iotree_scorep PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS iotree_scorep DESTINATION lib)
