add_companion(collect live dump_readers PkgConfig::HTTP Threads::Threads ${EV_LIBRARY})
target_include_directories(collect_parts SYSTEM PUBLIC ${EV_INCLUDE_DIR})
add_page(collect_parts live_page page)
