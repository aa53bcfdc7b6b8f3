/* The checks of a program: whether it loads the probes, and whether they know its MPI and HDF5.
 * Those libraries are loaded in a child and asked as the probes ask them. */
#include "cli/run/program.h"
#include "base/executable.h"
#include "base/listing.h"
#include "cli/aside.h"
#include "cli/command.h"
#include "cli/doctor/doctor.h"
#include "cli/run/environment.h"
#include "config/code_paths.h"
#include "config/preload.h"
#include "config/system_paths.h"
#include "io_probes/hdf5/abi.h"
#include "io_probes/mpi/abi.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A library that the probes can count. */
struct kind {
    const char *topic;
    const char *name_part; /* of the files that may define or link it */
    const char *anchor;    /* a function that it defines */

    /* Writes what it is to `fd`, and gives whether the probes know it. */
    bool (*describe)(void *library, int fd);

    const char *marks[3]; /* texts that it leaves in a program that it is linked into */
    const char *gain;
    const char *loss;
};

static bool describe_mpi(void *library, int fd)
{
    static const char *const abis[] = {[MPI_ABI_OPEN_MPI] = "Open MPI's ABI",
                                       [MPI_ABI_MPICH] = "MPICH's ABI",
                                       [MPI_ABI_STANDARD] = "the standard ABI",
                                       [MPI_ABIS] = "an unknown ABI"};
    struct buffer version = {0};
    struct mpi mpi;
    bool is_known = mpi_load(&mpi, library);

    mpi_add_version(&version, library);
    buffer_text(&version);

    /* Its first line has the name and the number, often as columns. */
    char *rest = version.bytes;

    rest = strsep(&rest, ",\n");
    for (const char *word; (word = strsep(&rest, " \t"));)
        dprintf(fd, "%s%s", word, *word ? " " : "");
    dprintf(fd, "with %s", abis[mpi.abi]);
    return is_known;
}

static bool describe_hdf5(void *library, int fd)
{
    int (*get_version)(unsigned *, unsigned *, unsigned *) = dlsym(library, "H5get_libversion");
    unsigned version[3] = {0};

    get_version(&version[0], &version[1], &version[2]);
    dprintf(fd, "HDF5 %u.%u.%u", version[0], version[1], version[2]);
    return hdf5_is_known(version[0], version[1]);
}

static const struct kind kinds[] = {
    {"MPI",
     "mpi",
     "PMPI_Comm_rank",
     describe_mpi,
     {"MPICH Version:", "Open MPI v"},
     "MPI-IO is counted, and the ranks write one log",
     "MPI-IO shows only as POSIX calls, and each rank gets a log of its own"},
    {"HDF5",
     "hdf5",
     "H5get_libversion",
     describe_hdf5,
     {"HDF5 library version: "},
     "its files and datasets are counted",
     "only the calls beneath it are counted"},
};

struct question {
    const struct kind *kind;
    const char *path;
    const struct buffer *libraries; /* all that the program links */
};

/* What a library links may be found only through the program's RPATH. So if it doesn't load, the
 * program's other libraries are loaded first, for as long as more of them do. */
static void *open_library(const char *path, const struct buffer *libraries)
{
    void *library = dlopen(path, RTLD_LAZY);

    for (size_t loaded = 1, before = 0; !library && loaded != before;) {
        before = loaded;
        loaded = 1;
        EACH_STRING (other, libraries)
            loaded += dlopen(other, RTLD_LAZY) != NULL;
        library = dlopen(path, RTLD_LAZY);
    }
    return library;
}

/* Writes nothing if the file neither is nor links such a library. */
static bool ask_library(const void *state, int fd)
{
    const struct question *question = state;
    void *library = open_library(question->path, question->libraries);
    void *anchor = library ? dlsym(library, question->kind->anchor) : NULL;
    Dl_info owner;

    if (!anchor || !dladdr(anchor, &owner))
        return library != NULL;

    dprintf(fd, "%s is ", owner.dli_fname);
    return question->kind->describe(dlopen(owner.dli_fname, RTLD_LAZY), fd);
}

/* Gives false if it is of no concern. */
static bool check_library(const struct question *question)
{
    const struct kind *kind = question->kind;
    struct buffer answer = {0};
    bool is_fine = aside_ask(ask_library, question, clock_steady_ns() + PATIENCE_NS, &answer);
    bool is_such = answer.size > 0;

    if (is_such)
        doctor_say(is_fine ? HEALTH_OK : HEALTH_FAIL, kind->topic, "%s: %s", buffer_text(&answer),
                   is_fine ? kind->gain : kind->loss);
    else if (!is_fine)
        doctor_say(HEALTH_WARN, kind->topic, "%s can't be loaded to ask it", question->path);

    buffer_free(&answer);
    return is_such || !is_fine;
}

static bool has_mark(const struct kind *kind, struct span file)
{
    for (const char *const *mark = kind->marks; *mark; mark++)
        if (memmem(file.start, file.length, *mark, strlen(*mark)))
            return true;
    return false;
}

static void check_kind(const struct kind *kind, const struct buffer *libraries, struct span file)
{
    EACH_STRING (path, libraries)
        if (strstr(path_base(path), kind->name_part) &&
            check_library(&(struct question){kind, path, libraries}))
            return;

    if (has_mark(kind, file)) {
        doctor_say(HEALTH_WARN, kind->topic, "it seems to be linked in statically: %s", kind->loss);
        doctor_advise("link the shared library instead");
    } else {
        doctor_say(
            HEALTH_OK, kind->topic,
            "none is linked; to check one that is loaded later, as by Python, name its file");
    }
}

/* A program may bring a glibc of its own. LD_PRELOAD can't name a path with a space or a colon, and
 * then this is not tried. */
static bool check_preloading(struct load load)
{
    struct buffer probes = {0};
    struct buffer answer = {0};

    command_add_prefix(&probes);
    load.preload = BUFFER_JOIN(&probes, "/lib/" PROBES_FILE);

    bool loads = strpbrk(load.preload, PRELOAD_SEPARATORS) || loader_list(&load, &answer);

    if (!loads) {
        doctor_say(HEALTH_FAIL, "program", "it refuses the probes: %s", buffer_text(&answer));
        doctor_advise("run it on glibc 2.28 or later");
    }
    buffer_free(&answer);
    buffer_free(&probes);
    return loads;
}

static void check_binary(const char *path, int fd, bool is_library, struct span file)
{
    char loader[PATH_MAX];

    executable_read_loader(fd, loader, sizeof loader);

    const struct load load = {.path = path, .loader = *loader ? loader : NULL};
    struct buffer libraries = {0};

    if (!loader_list(&load, &libraries)) {
        doctor_say(HEALTH_FAIL, "program", "it won't start: %s", buffer_text(&libraries));
        doctor_advise("load the modules that it was built with, or set LD_LIBRARY_PATH");
    } else if (check_preloading(load)) {
        doctor_say(HEALTH_OK, "program", "%s can be probed", path);
        if (is_library)
            strings_add(&libraries, path);
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            check_kind(&kinds[i], &libraries, file);
    }
    buffer_free(&libraries);
}

/* The loader finds $ORIGIN by the path that it is given, so links are followed first. */
static void check_file(const char *path, bool is_library)
{
    char real[PATH_MAX];
    struct stat file = {0};
    int fd = realpath(path, real) ? open(real, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    size_t size = fd >= 0 && fstat(fd, &file) == 0 ? (size_t)file.st_size : 0;
    char *bytes = size >= SELFMAG ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;

    if (fd < 0)
        doctor_say(HEALTH_WARN, "program", "%s can't be read: %s", path, strerror(errno));
    else if (bytes != MAP_FAILED && memcmp(bytes, ELFMAG, SELFMAG) == 0)
        check_binary(real, fd, is_library, (struct span){bytes, size});
    else if (is_library)
        doctor_say(HEALTH_FAIL, "program", "%s is no shared library", path);
    else
        doctor_say(HEALTH_OK, "program",
                   "%s is a script; to check MPI and HDF5, name the program that it starts", path);

    if (bytes != MAP_FAILED)
        munmap(bytes, size);
    if (fd >= 0)
        close(fd);
}

void check_program(const char *name)
{
    static struct program program;
    bool is_library = path_is_library(name) && access(name, F_OK) == 0;
    int error = is_library ? 0 : program_find(&program, name);

    if (error) {
        doctor_say(HEALTH_FAIL, "program", "%s: %s", name, strerror(error));
    } else if (program.unprobed) {
        doctor_say(HEALTH_FAIL, "program", "%s can't be probed (%s): its own I/O will be missing",
                   program.path, program.unprobed);
        doctor_advise(obstacle_yields_to_tracer(program.unprobed)
                          ? "profile it with `iotree run --syscalls`"
                          : "use a build for this processor that gains no privilege");
    } else {
        check_file(is_library ? name : program.path, is_library);
    }
}
