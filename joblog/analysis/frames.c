#include "joblog/analysis/frames.h"

#include "base/affix.h"
#include "base/human.h"
#include "base/listing.h"
#include "config/code_paths.h"
#include "stats/schema/stacks.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(text, starts[i]))
            return true;
    return false;
}

static bool is_runtime_object(const char *name)
{
    static const char *const starts[] = {
        "libc.",   "libc-",   "ld-",         "libpthread", "libstdc++", "libc++",  "libgcc",
        "libasan", "libtsan", "libgfortran", "libifcore",  "libflang",  "libgomp", "libomp",
        "libiomp", "libffi",  "libpython",   "libmpi",     "libopen-",  "libmca",  "mca_",
        "libhdf5", "libpmix", "libnetcdf",   "libpnetcdf", "liburing",  "libaio.", "libiotree"};
    const char *version = starts_with(name, "python") ? name + strlen("python") : "-";

    return starts_with_any(name, starts, COUNT_OF(starts)) || !*version ||
           isdigit((unsigned char)*version);
}

/* These libraries may be linked into a program. Their inner functions have any names, and mostly no
 * lines. */
static bool is_in_linked_library(const struct frame *frame)
{
    static const char *const starts[] = {"_gfortran", "H5",   "MPI_", "PMPI_", "ADIO",
                                         "ompi_",     "mca_", "nc_",  "ncmpi", "io_uring_"};
    const struct frame *caller = frame->caller;

    return starts_with_any(frame->function, starts, COUNT_OF(starts)) ||
           (caller && caller->is_in_linked_library && !frame->line &&
            strcmp(caller->object, frame->object) == 0);
}

/* These are compiled or inlined with the program's own code. */
static bool is_runtime_function(const struct frame *frame)
{
    static const char *const starts[] = {"std::", "__gnu_cxx::", "core::"};

    return starts_with_any(frame->function, starts, COUNT_OF(starts)) ||
           strcmp(frame->function, "_start") == 0 || strstr(frame->file, "/include/c++/") ||
           strstr(frame->file, "/libgfortran/") || strstr(frame->file, "/libstdc++-v3/") ||
           (strstr(frame->file, "/include/") && strstr(frame->file, "/bits/"));
}

/* A library without lines is somebody else's if Python called it, or if it lies where installers
 * put them. */
static enum ownership owner_of_native(const struct frame *frame)
{
    bool is_library = path_is_library(frame->object);

    if (is_runtime_object(path_base(frame->object)) || is_runtime_function(frame) ||
        frame->is_in_linked_library)
        return OF_THE_RUNTIME;
    if ((frame->line && path_is_installed(frame->file)) ||
        (is_library && path_is_installed(frame->object)))
        return OF_A_PACKAGE;
    if (is_library && !frame->line &&
        (frame->is_under_python || strstr(frame->object, "/lib/lib") ||
         strstr(frame->object, "/lib64/lib")))
        return OF_A_PACKAGE;
    return OF_THE_PROGRAM;
}

/* The few lines by which pip starts an installed program are none of that program's. */
static enum ownership owner_of_python(const struct frame *frame)
{
    if (strstr(frame->file, "-packages/"))
        return OF_A_PACKAGE;
    if (starts_with(frame->file, "<frozen ") || path_is_in_environment(frame->file) ||
        strstr(frame->file, "/lib/iotree/python/"))
        return OF_THE_RUNTIME;
    if (!frame->caller && strstr(frame->file, "/bin/") && !ends_with(frame->file, ".py"))
        return OF_A_PACKAGE;
    return OF_THE_PROGRAM;
}

static bool name_by_address(struct arena *memory, struct frame *frame)
{
    struct buffer name = {0};

    buffer_add_text(&name, path_base(frame->object));
    buffer_format(&name, "+0x%" PRIx64, frame->offset);
    frame->function = arena_copy_string(memory, buffer_text(&name));
    buffer_free(&name);
    return frame->function != NULL;
}

const struct frame *frame_make(struct arena *memory, const struct frame *caller, const char *name)
{
    struct frame *frame = arena_allocate(memory, sizeof *frame);
    char *copy = arena_copy_string(memory, name);
    const char *fields[FRAME_FIELDS];

    if (!frame || !copy)
        return NULL;

    stacks_split_name(copy, fields, FRAME_FIELDS);

    bool is_python = !*fields[FRAME_OBJECT];

    *frame = (struct frame){
        .caller = caller,
        .key = hash_text(0, name),
        .function = fields[FRAME_FUNCTION],
        .file = fields[*fields[FRAME_FILE] ? FRAME_FILE : FRAME_OBJECT],
        .line = strtoull(fields[FRAME_LINE], NULL, 10),
        .object = fields[FRAME_OBJECT],
        .offset = strtoull(fields[FRAME_OFFSET], NULL, 10),
        .is_under_python = is_python || (caller && caller->is_under_python),
        .is_importing = is_python ? starts_with(fields[FRAME_FILE], "<frozen importlib") ||
                                        starts_with(fields[FRAME_FILE], "<frozen zipimport")
                                  : caller && caller->is_importing,
    };
    frame->is_in_linked_library = !is_python && is_in_linked_library(frame);
    frame->ownership = is_python ? owner_of_python(frame) : owner_of_native(frame);
    frame->site = caller && caller->site->ownership > frame->ownership ? caller->site : frame;
    return is_python || *frame->function || name_by_address(memory, frame) ? frame : NULL;
}
