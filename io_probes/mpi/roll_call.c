#include "io_probes/mpi/roll_call.h"

#include "base/clock.h"
#include "base/digits.h"
#include "base/hash.h"
#include "base/syscall.h"
#include "config/quantity.h"
#include "config/variables.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

/* MPI_Init waits for every rank in the libraries that we know, but it needn't. */
enum { PATIENCE_MS = 1000 };

/* Above the numbers that MPI's own descriptors get, so that those are as without us. */
enum { HIGH_DESCRIPTOR = 1000 };

enum { THE_FLOOR = INT32_MAX };

static uint64_t job_key; /* 0 if this rank has not joined */
static long own_socket = -1;

/* Hydra names no job, but one process is at the other end of all its ranks' sockets. */
static uint64_t find_job_key(void)
{
    const char *name = job_name_from_launcher(variables_all());
    const char *port = variable_value("PMI_PORT");
    struct ucred peer = {0};
    uint64_t fd;

    if (quantity_whole(span_of(variable_value("PMI_FD")), INT32_MAX, &fd))
        SYSCALL(getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    if (!*name && !*port && !peer.pid)
        return 0;

    uint64_t key = hash_mix((uint64_t)SYSCALL(getuid), *name ? 0 : (uint64_t)peer.pid << 32);

    return hash_text(hash_text(hash_text(key, IOTREE_VERSION), name), port) | 1;
}

static struct sockaddr_un address_of(unsigned rank)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    put_decimal(stpcpy(put_decimal(stpcpy(address.sun_path + 1, "iotree-"), job_key), "-"), rank);
    return address;
}

static long make_socket(void)
{
    return SYSCALL(socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
}

/* Gives a descriptor, or minus an error number. */
static long take_place(unsigned rank)
{
    struct sockaddr_un address = address_of(rank);
    long fd = make_socket();
    long result = fd < 0 ? fd : SYSCALL(bind, fd, &address, sizeof address);
    long high = result < 0 ? result : SYSCALL(fcntl, fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);

    if (result == 0 && high < 0)
        return fd;
    if (fd >= 0)
        SYSCALL(close, fd);
    return high;
}

void roll_call_join(void)
{
    struct launcher_place place = launcher_place();

    job_key = place.launched ? find_job_key() : 0;
    if (job_key)
        own_socket = take_place(place.rank);
}

/* Where no socket can be made, no rank could join, and that tells nothing. */
static bool is_absent(unsigned rank)
{
    struct sockaddr_un address = address_of(rank);
    long fd = make_socket();
    long result = fd < 0 ? fd : SYSCALL(connect, fd, &address, sizeof address);

    if (fd >= 0)
        SYSCALL(close, fd);
    return result == -ECONNREFUSED;
}

int roll_call_absentee(int size)
{
    int rank = 0;

    if (!job_key || size == 1 || launcher_ranks_on_host() != (unsigned)size)
        return -1;

    /* Each try starts over, since one that has given up has left. */
    for (int waited_ms = 0; waited_ms <= PATIENCE_MS; waited_ms += 10) {
        for (rank = 0; rank < size && !is_absent((unsigned)rank);)
            rank++;
        if (rank == size)
            return -1;
        clock_sleep(10 * NS_PER_MS);
    }
    return rank;
}

/* It keeps the floor until it ends. */
bool roll_call_take_the_floor(void)
{
    return !job_key || take_place(THE_FLOOR) != -EADDRINUSE;
}

void roll_call_leave(void)
{
    if (own_socket >= 0)
        SYSCALL(close, own_socket);
    own_socket = -1;
}
