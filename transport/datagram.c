#include "transport/datagram.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/syscall.h"

#include <endian.h>
#include <errno.h>

enum { MAGIC_SIZE = 8 };

static const char our_magic[] = "IOTREEU1";
static const char ucx_magic[] = "UCSSTAT1";

/* UCX's receiver takes its own byte order only. */
static void write_header(const struct fragment *fragment, char header[DATAGRAM_HEADER_SIZE])
{
    bool is_ours = fragment->encoding != ENCODING_UCX;
    uint64_t serial = is_ours ? htole64(fragment->serial) : fragment->serial;
    uint32_t place[] = {fragment->total, fragment->offset, fragment->size};

    for (size_t i = 0; is_ours && i < COUNT_OF(place); i++)
        place[i] = htole32(place[i]);

    header = mempcpy(header, is_ours ? our_magic : ucx_magic, MAGIC_SIZE);
    header = mempcpy(header, &serial, sizeof serial);
    memcpy(header, place, sizeof place);
}

static void read_fields(struct cursor in, bool swapped, struct fragment *fragment)
{
    in.swapped = swapped;
    fragment->serial = cursor_u64(&in);
    fragment->total = cursor_u32(&in);
    fragment->offset = cursor_u32(&in);
    fragment->size = cursor_u32(&in);
    fragment->bytes = (const char *)in.next;
}

enum datagram_fault datagram_read(const char *bytes, size_t size, struct fragment *fragment)
{
    struct cursor in = cursor_over(bytes, MIN(size, LONGEST_DATAGRAM));
    const char *magic = cursor_take(&in, MAGIC_SIZE);
    bool is_ours = magic && memcmp(magic, our_magic, MAGIC_SIZE) == 0;

    if (!is_ours && (!magic || memcmp(magic, ucx_magic, MAGIC_SIZE) != 0))
        return DATAGRAM_FOREIGN;
    if (size > LONGEST_DATAGRAM)
        return DATAGRAM_OVERSIZED;
    if (size < DATAGRAM_HEADER_SIZE)
        return DATAGRAM_CUT;

    /* In the wrong order, any size that a fragment can have comes out far too large. */
    fragment->encoding = is_ours ? ENCODING_BINARY : ENCODING_UCX;
    read_fields(in, is_ours && BYTE_ORDER != LITTLE_ENDIAN, fragment);
    if (!is_ours && fragment->size > UINT16_MAX)
        read_fields(in, true, fragment);

    if (fragment->size > size - DATAGRAM_HEADER_SIZE)
        return DATAGRAM_CUT;
    if (fragment->total > LONGEST_DATAGRAM_DUMP)
        return DATAGRAM_OVERSIZED;
    if (fragment->size < size - DATAGRAM_HEADER_SIZE || fragment->size == 0 ||
        (uint64_t)fragment->offset + fragment->size > fragment->total)
        return DATAGRAM_CORRUPT;
    return DATAGRAM_SOUND;
}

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

    write_header(fragment, header);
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

    fragment.serial = sender->serial = MAX(now, sender->serial + 1);
    if (encoding == ENCODING_UCX)
        return_to_port(sender, fd);

    for (; sent >= 0 && fragment.offset < fragment.total; fragment.offset += fragment.size) {
        fragment.size = MIN(fragment.total - fragment.offset, LONGEST_FRAGMENT);
        fragment.bytes = dump->bytes + fragment.offset;
        sent = send_fragment(sender, fd, &fragment);
    }

    if (encoding == ENCODING_UCX)
        note_port(sender, fd);
    SYSCALL(close, fd);
    return sent >= 0 || sent == -EAGAIN || sent == -ENOBUFS ? 0 : (int)-sent;
}
