file(GLOB sources CONFIGURE_DEPENDS *.c files/*.c hdf5/*.[cS] life/*.[cS] metadata/*.c mpi/*.[cS]
     pnetcdf/*.[cS] posix/*.c ring/*.c stacks/*.c stdio/*.c)
list(FILTER sources EXCLUDE REGEX "/mpi/abi[.]c$")

# `iotree doctor` asks an MPI library as the probes do.
add_library(mpi_abi STATIC mpi/abi.c)
target_link_libraries(mpi_abi PUBLIC base)

add_library(lustre STATIC lustre/lov.c)
target_link_libraries(lustre PUBLIC schema)

add_library(kernel_counts STATIC kernel/counts.c)
target_link_libraries(kernel_counts PUBLIC schema)

add_library(iotree-preload SHARED ${sources} kernel/ledger.c lustre/layout.c)
target_link_libraries(iotree-preload PRIVATE job_folder kernel_counts lustre mpi_abi schema)
target_link_options(iotree-preload PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
hold_api(iotree-preload)

# Calls between interposers stay inside the library.
target_compile_options(iotree-preload PRIVATE -fno-plt -U_FORTIFY_SOURCE
                       $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
target_link_options(iotree-preload PRIVATE LINKER:-z,defs)
if(NOT IOTREE_LIBC_ONLY)
    add_subdirectory(kernel/observer)
    add_subdirectory(mpi/reduce)
    add_dependencies(iotree-preload iotree-mpi)
endif()
