add_library(job STATIC epoch.c facts.c family.c listing.c process.c spools.c)
target_link_libraries(job PUBLIC joblog config stats)
