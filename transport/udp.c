#include "transport/udp.h"

#include "base/clock.h"
#include "base/syscall.h"
#include "transport/datagram.h"

#include <errno.h>

/* UCX's receiver tells senders apart by their ports. If ours is taken, any other must do. */
static void return_to_port(const struct udp_sender *sender, long fd)
{
    union address own = {.v6 = {.sin6_family = sender->to.any.sa_family}};

    own.v4.sin_port = sender->own_port;
    if (sender->own_port)
        SYSCALL(bind, fd, &own, address_size(&own));
}

static void note_port(struct udp_sender *sender, long fd)
{
    union address own = {.v6 = {0}};
    socklen_t size = sizeof own;

    SYSCALL(getsockname, fd, &own, &size);
    sender->own_port = own.v4.sin_port;
}

static long send_fragment(struct udp_sender *sender, long fd, const struct fragment *fragment)
{
    char header[DATAGRAM_HEADER_SIZE];
    struct iovec parts[] = {{header, sizeof header}, {(void *)fragment->bytes, fragment->size}};
    const struct msghdr message = {.msg_name = &sender->to,
                                   .msg_namelen = address_size(&sender->to),
                                   .msg_iov = parts,
                                   .msg_iovlen = COUNT_OF(parts)};

    datagram_write_header(fragment, header);
    return SYSCALL(sendmsg, fd, &message, MSG_NOSIGNAL);
}

int udp_send(struct udp_sender *sender, enum encoding encoding, const struct buffer *dump)
{
    if (dump->size > LONGEST_DATAGRAM_DUMP)
        return EMSGSIZE;

    long fd =
        SYSCALL(socket, sender->to.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return (int)-fd;

    /* A clock that all processes share, since the next may be given the same port. */
    uint64_t now = clock_steady_ns();
    struct fragment fragment = {.encoding = encoding, .total = (uint32_t)dump->size};
    long sent = 0;

    fragment.serial = sender->serial = now > sender->serial ? now : sender->serial + 1;
    if (encoding == ENCODING_UCX)
        return_to_port(sender, fd);

    for (; sent >= 0 && fragment.offset < fragment.total; fragment.offset += fragment.size) {
        uint32_t left = fragment.total - fragment.offset;

        fragment.size = left < LONGEST_FRAGMENT ? left : LONGEST_FRAGMENT;
        fragment.bytes = dump->bytes + fragment.offset;
        sent = send_fragment(sender, fd, &fragment);
    }

    if (encoding == ENCODING_UCX)
        note_port(sender, fd);
    SYSCALL(close, fd);
    return sent >= 0 || sent == -EAGAIN || sent == -ENOBUFS ? 0 : (int)-sent;
}
