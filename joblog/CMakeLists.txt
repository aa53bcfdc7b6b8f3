# Lowest first: a folder uses only those before it.
set(folders darshan read names write jobs analysis)
if(IOTREE_LIBC_ONLY)
    set(folders jobs)
endif()
foreach(folder ${folders})
    add_subdirectory(${folder})
endforeach()
