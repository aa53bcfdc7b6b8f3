#include "transport/listener.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <unistd.h>

/* Over a second of datagrams from 10,000 senders. */
enum { RECEIVE_BUFFER = 32 << 20 };

static bool set_option(int fd, int level, int option, int value)
{
    return setsockopt(fd, level, option, &value, sizeof value) == 0;
}

int listener_open(union address *address, int type)
{
    int fd = socket(address->any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    socklen_t size = address_size(address);

    if (fd < 0)
        return -1;

    if (address->any.sa_family == AF_INET6)
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, false);
    if (type == SOCK_STREAM)
        set_option(fd, SOL_SOCKET, SO_REUSEADDR, true);
    else if (!set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, RECEIVE_BUFFER))
        set_option(fd, SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER);

    if (bind(fd, &address->any, size) == 0 && getsockname(fd, &address->any, &size) == 0 &&
        (type != SOCK_STREAM || listen(fd, SOMAXCONN) == 0))
        return fd;

    int error = errno;

    close(fd);
    errno = error;
    return -1;
}

uint64_t listener_drops(int fd)
{
    uint32_t facts[SK_MEMINFO_VARS] = {0};
    socklen_t size = sizeof facts;

    getsockopt(fd, SOL_SOCKET, SO_MEMINFO, facts, &size);
    return facts[SK_MEMINFO_DROPS];
}
