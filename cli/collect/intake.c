#include "cli/collect/intake.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "cli/command.h"
#include "transport/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BATCH = 64, MOST_BATCHES = 16 };

#define REASSEMBLY_NS (3 * NS_PER_SECOND)

static bool is_allowed(const struct intake *intake, const union address *source)
{
    for (size_t i = 0; i < intake->allowed_count; i++)
        if (subnet_holds(&intake->allowed[i], source))
            return true;
    return intake->allowed_count == 0;
}

static unsigned take_dump(struct intake *intake, const struct fragment *last, const char *whole)
{
    unsigned verdict = message_read(&intake->message, last, whole);

    if (verdict == ACCEPTED)
        verdict = registry_take(intake->registry, &intake->message);
    if (verdict == ACCEPTED && intake->record_fd >= 0)
        buffer_add(&intake->unrecorded, whole, last->total);
    return verdict;
}

static void take_datagram(struct intake *intake, int fd, const union address *source,
                          const char *bytes, size_t size, uint64_t now_ns)
{
    static const unsigned faults[] = {
        [DATAGRAM_FOREIGN] = REFUSED_FOREIGN,
        [DATAGRAM_CUT] = REFUSED_CUT,
        [DATAGRAM_OVERSIZED] = REFUSED_OVERSIZED,
        [DATAGRAM_CORRUPT] = REFUSED_CORRUPT,
    };
    static const unsigned misfits[] = {
        [FRAGMENT_REPEATED] = REFUSED_REPEATED,
        [FRAGMENT_CONFLICTS] = REFUSED_CORRUPT,
        [FRAGMENT_NO_ROOM] = REFUSED_FULL,
    };
    uint64_t *counts = intake->registry->counts;
    struct fragment fragment;
    const char *whole = NULL;

    counts[COLLECTOR_DATAGRAMS]++;
    counts[COLLECTOR_BYTES] += size;
    if (!is_allowed(intake, source)) {
        counts[REFUSED_FORBIDDEN]++;
        return;
    }
    if (size == GREETING_SIZE && memcmp(bytes, GREETING, size) == 0) {
        sendto(fd, GREETING_ANSWER, size, MSG_DONTWAIT, &source->any, address_size(source));
        return;
    }

    enum datagram_fault fault = datagram_read(bytes, size, &fragment);

    if (fault != DATAGRAM_SOUND) {
        counts[faults[fault]]++;
        return;
    }

    uint64_t from = hash_bytes(0, (const char *)source, address_size(source));
    enum reassembly_result result =
        reassembly_add(intake->reassembly, from, &fragment, now_ns, &whole);

    if (result == FRAGMENT_COMPLETES)
        counts[take_dump(intake, &fragment, whole)]++;
    else if (result != FRAGMENT_KEPT)
        counts[misfits[result]]++;
}

static void note_losses(struct intake *intake)
{
    struct reassembly_losses losses = reassembly_losses(intake->reassembly);

    intake->registry->counts[COLLECTOR_REORDERED] = losses.reordered;
    intake->registry->counts[REFUSED_INCOMPLETE] = losses.incomplete;
}

/* False once the socket is empty. */
static bool receive_batch(struct intake *intake, int fd)
{
    static char datagrams[BATCH][LONGEST_DATAGRAM];
    union address sources[BATCH];
    struct iovec rooms[BATCH];
    struct mmsghdr received[BATCH];

    for (size_t i = 0; i < BATCH; i++) {
        rooms[i] = (struct iovec){datagrams[i], sizeof datagrams[i]};
        received[i].msg_hdr = (struct msghdr){.msg_name = &sources[i],
                                              .msg_namelen = sizeof sources[i],
                                              .msg_iov = &rooms[i],
                                              .msg_iovlen = 1};
    }

    int count = recvmmsg(fd, received, BATCH, MSG_TRUNC, NULL);
    uint64_t now_ns = clock_steady_ns();

    pthread_mutex_lock(&intake->registry->lock);
    for (int i = 0; i < count; i++)
        take_datagram(intake, fd, &sources[i], datagrams[i], received[i].msg_len, now_ns);
    note_losses(intake);
    pthread_mutex_unlock(&intake->registry->lock);
    return count == BATCH;
}

static void write_record(struct intake *intake)
{
    struct buffer *dumps = &intake->unrecorded;
    int error =
        dumps->failed ? ENOMEM : file_write_all(intake->record_fd, dumps->bytes, dumps->size);

    dumps->size = 0;
    if (!error)
        return;

    command_error("%s: %s: recording stops until SIGHUP", intake->record_path, strerror(error));
    buffer_free(dumps);
    close(intake->record_fd);
    intake->record_fd = -1;
    intake->has_lost_records = true;
}

void intake_receive(struct intake *intake, int fd)
{
    for (int i = 0; i < MOST_BATCHES && receive_batch(intake, fd); i++)
        continue;
    if (intake->unrecorded.size || intake->unrecorded.failed)
        write_record(intake);
}

void intake_sweep(struct intake *intake)
{
    uint64_t now_ns = clock_steady_ns();
    uint64_t overflows = 0;

    for (size_t i = 0; i < intake->socket_count; i++)
        overflows += listener_drops(intake->sockets[i]);
    if (now_ns > REASSEMBLY_NS)
        reassembly_expire(intake->reassembly, now_ns - REASSEMBLY_NS);

    pthread_mutex_lock(&intake->registry->lock);
    intake->registry->counts[COLLECTOR_OVERFLOWS] = overflows;
    note_losses(intake);
    registry_sweep(intake->registry);
    pthread_mutex_unlock(&intake->registry->lock);
}

bool intake_open_record(struct intake *intake)
{
    if (!intake->record_path)
        return true;

    int fd = open(intake->record_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0600);

    if (fd < 0) {
        command_error("%s: %s", intake->record_path, strerror(errno));
        return false;
    }

    if (intake->record_fd >= 0)
        close(intake->record_fd);
    intake->record_fd = fd;
    return true;
}
