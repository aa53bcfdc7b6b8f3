#include "cli/run/resolve.h"

#include "base/clock.h"
#include "transport/address.h"

#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_NS = 500 * 1000 * 1000, NS_PER_MS = 1000 * 1000 };

static _Noreturn void answer(const char *name, int fd)
{
    const struct addrinfo wanted = {.ai_socktype = SOCK_DGRAM};
    struct addrinfo *found;
    char number[INET6_ADDRSTRLEN];

    if (getaddrinfo(name, NULL, &wanted, &found) != 0 || !found)
        _exit(1);

    const struct addrinfo *best = found;

    for (; found && best->ai_family != AF_INET; found = found->ai_next)
        if (found->ai_family == AF_INET)
            best = found;
    _exit(getnameinfo(best->ai_addr, best->ai_addrlen, number, sizeof number, NULL, 0,
                      NI_NUMERICHOST) != 0 ||
          write(fd, number, strlen(number)) < 0);
}

/* In a process of its own, which unlike a thread can be ended. Gives the number's length. */
static ssize_t ask(const char *name, uint64_t deadline_ns, char number[INET6_ADDRSTRLEN])
{
    uint64_t now = clock_steady_ns();
    ssize_t length = 0;
    int ends[2];

    if (now >= deadline_ns || pipe2(ends, O_CLOEXEC) != 0)
        return 0;

    pid_t asker = fork();

    if (asker == 0)
        answer(name, ends[1]);
    close(ends[1]);

    struct pollfd readable = {.fd = ends[0], .events = POLLIN};

    if (poll(&readable, 1, (int)((deadline_ns - now) / NS_PER_MS)) > 0)
        length = read(ends[0], number, INET6_ADDRSTRLEN);
    else if (asker > 0)
        kill(asker, SIGKILL);

    if (asker > 0)
        waitpid(asker, NULL, 0);
    close(ends[0]);
    return length;
}

void resolve_collectors(struct settings *settings)
{
    uint64_t deadline_ns = clock_steady_ns() + PATIENCE_NS;

    for (size_t i = 0; i < settings->stats_dest.count; i++) {
        struct destination *to = (struct destination *)&settings->stats_dest.items[i];
        char number[INET6_ADDRSTRLEN];
        union address known;

        if (to->sink != SINK_UDP || address_find(&known, to->name, to->port))
            continue;

        ssize_t length = ask(to->name, deadline_ns, number);
        const char *copy =
            length > 0 ? arena_copy_text(&settings->memory, number, (size_t)length) : NULL;

        if (copy)
            to->name = copy;
    }
}
