add_companion(collect dump_readers PkgConfig::HTTP Threads::Threads ${EV_LIBRARY})
target_include_directories(collect_parts SYSTEM PUBLIC ${EV_INCLUDE_DIR})
