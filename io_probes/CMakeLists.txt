# What counts a call, for the probes and the tracer alike (subject.h).
file(GLOB counting CONFIGURE_DEPENDS calls/*.c files/*.c kernel/ledger.c life/blind_spot.c life/program.c
     lustre/layout.c ring/raw.c ring/request.c ring/ring.c threads.c)
file(GLOB sources CONFIGURE_DEPENDS *.[cS] files/*.c hdf5/*.[cS] life/*.[cS] metadata/*.c mpi/*.[cS]
     pnetcdf/*.[cS] posix/*.c ring/*.c stacks/*.c stdio/*.c)
list(FILTER counting EXCLUDE REGEX "/files/object[.]c$")
list(FILTER sources EXCLUDE REGEX "/mpi/abi[.]c$")
list(REMOVE_ITEM sources ${counting})

# `iotree doctor` asks an MPI library as the probes do.
add_library(mpi_abi STATIC mpi/abi.c)
target_link_libraries(mpi_abi PUBLIC base)

add_library(lustre STATIC lustre/lov.c)
target_link_libraries(lustre PUBLIC schema)

add_library(kernel_counts STATIC kernel/counts.c)
target_link_libraries(kernel_counts PUBLIC schema)

add_library(counting OBJECT ${counting})
target_link_libraries(counting PUBLIC kernel_counts lustre)

add_library(iotree-preload SHARED ${sources})
target_link_libraries(iotree-preload PRIVATE counting job_folder mpi_abi)
target_link_options(iotree-preload PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
hold_api(iotree-preload)

# Calls between interposers stay inside the library.
foreach(target counting iotree-preload)
    target_compile_options(${target} PRIVATE -fno-plt -U_FORTIFY_SOURCE
                           $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
endforeach()

# The sorting is for BULKY (base/compiler.h).
target_link_options(iotree-preload PRIVATE LINKER:-z,defs LINKER:--sort-section=alignment)

if(NOT IOTREE_LIBC_ONLY)
    add_library(proc STATIC kernel/proc.c)
    target_link_libraries(proc PUBLIC kernel_counts)
    add_subdirectory(kernel/observer)
    if(IOTREE_SYSCALLS)
        add_subdirectory(kernel/tracer)
    endif()
    add_subdirectory(mpi/reduce)
    add_dependencies(iotree-preload iotree-mpi)
endif()
