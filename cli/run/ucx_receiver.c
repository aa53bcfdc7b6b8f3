#include "cli/run/ucx_receiver.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/human.h"
#include "base/warn.h"
#include "cli/run/ucx_tally.h"
#include "config/ucx.h"
#include "joblog/jobs/ucx_counters.h"
#include "stats/table.h"
#include "transport/listener.h"
#include "transport/reassembly.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Both for datagrams that wait to be read, and for snapshots that lack some. */
enum { MOST_WAITING_BYTES = 64 << 20 };

#define REASSEMBLY_NS (10 * NS_PER_SECOND)

/* clang-format off */
#define UCX_LOSS_COUNTERS(X) \
    X(UCX_DROPPED_DATAGRAMS,    DERIVED, COUNT, SUM, NONE, "datagrams that found the socket's queue full") \
    X(UCX_INCOMPLETE_SNAPSHOTS, DERIVED, COUNT, SUM, NONE, "snapshots of which a part never came") \
    X(UCX_UNUSABLE_SNAPSHOTS,   DERIVED, COUNT, SUM, NONE, "snapshots that were damaged or too large")
/* clang-format on */

STATS_DECLARE(ucx_losses_class, UCX_LOSS_COUNTERS);
STATS_DEFINE(ucx_losses_class, UCX_LOSS_COUNTERS, "ucx_losses", STATS_FOREIGN,
             "what UCX sent and the log lacks");

struct arrival {
    union address source;
    size_t size; /* the datagram's own, which may be more than was kept */
    char bytes[LONGEST_DATAGRAM];
};

struct ucx_receiver {
    int socket;
    bool is_spokesman;
    bool has_thread;
    bool is_told_to_stop;
    pthread_t thread;

    /* These are the thread's while it runs. */
    struct buffer arrivals;
    struct reassembly *reassembly;
    struct ucx_tally tally;
    uint64_t losses[UCX_LOSS_COUNTERS_COUNT];
    uint64_t strays; /* datagrams of another format, and snapshots of another user */
};

/* In UCX's other formats each node is sent with the total of its group. A UCX without statistics
 * would complain on the program's stdout of variables that it doesn't know. */
static bool set_variables(in_port_t port)
{
    char dest[sizeof UCX_RECEIVER_PREFIX "65535"];

    snprintf(dest, sizeof dest, UCX_RECEIVER_PREFIX "%hu", ntohs(port));
    return setenv(UCX_DEST_VARIABLE, dest, true) == 0 &&
           setenv(UCX_RECEIVER_VARIABLE, dest, true) == 0 &&
           setenv("UCX_STATS_FORMAT", "full", true) == 0 &&
           setenv("UCX_WARN_UNUSED_ENV_VARS", "n", false) == 0;
}

struct ucx_receiver *ucx_receiver_open(bool is_spokesman)
{
    const char *dest = variable_value(UCX_DEST_VARIABLE);
    union address address;

    if (*dest && !ucx_sends_to_run()) {
        if (is_spokesman)
            WARN(UCX_DEST_VARIABLE "=", dest, " is left alone, so the log gets no UCX counters");
        return NULL;
    }

    struct ucx_receiver *receiver = calloc(1, sizeof *receiver);

    if (receiver) {
        address_from_number(&address, UCX_RECEIVER_HOST, 0);
        receiver->is_spokesman = is_spokesman;
        receiver->reassembly = reassembly_new(MOST_WAITING_BYTES);
        receiver->socket = listener_open(&address, SOCK_DGRAM);
        if (receiver->reassembly && receiver->socket >= 0 && set_variables(address.v4.sin_port))
            return receiver;
    }

    WARN("can't listen for UCX (", strerror(errno), "), so the log gets no UCX counters");
    ucx_receiver_close(receiver, NULL);
    return NULL;
}

int ucx_receiver_descriptor(const struct ucx_receiver *receiver)
{
    return receiver ? receiver->socket : -1;
}

/* Receiving. */

/* Moves what the kernel holds into our own memory, of which there is more. */
static void empty_socket(struct ucx_receiver *receiver)
{
    while (receiver->arrivals.size < MOST_WAITING_BYTES) {
        struct arrival arrival = {0};
        socklen_t length = sizeof arrival.source;
        ssize_t size = recvfrom(receiver->socket, arrival.bytes, sizeof arrival.bytes, MSG_TRUNC,
                                &arrival.source.any, &length);

        if (size < 0)
            return;

        arrival.size = (size_t)size;
        buffer_add(&receiver->arrivals, &arrival, sizeof arrival);
    }
}

/* The columns of /proc/net/udp that we read, from 0. */
enum { LOCAL_ADDRESS_COLUMN = 1, USER_COLUMN = 7 };

static const char *column_of(const char *line, unsigned number)
{
    for (line += strspn(line, " "); number > 0; number--) {
        line += strcspn(line, " \n");
        line += strspn(line, " ");
    }
    return line;
}

/* A datagram doesn't tell whose it is, but the kernel lists the owner of each open socket. A sender
 * that has closed its socket is taken for the job's, since UCX's last dump is always such a one. */
static bool is_of_another_user(const union address *source)
{
    struct buffer table = {0};
    bool is_own = false;
    bool is_listed = false;

    buffer_add_file(&table, "/proc/net/udp");
    for (const char *line = buffer_text(&table); (line = strchr(line, '\n')) && *++line;) {
        char *port;
        unsigned long host = strtoul(column_of(line, LOCAL_ADDRESS_COLUMN), &port, 16);

        if ((host && host != source->v4.sin_addr.s_addr) || *port != ':' ||
            strtoul(port + 1, NULL, 16) != ntohs(source->v4.sin_port))
            continue;

        is_listed = true;
        is_own |= strtoul(column_of(line, USER_COLUMN), NULL, 10) == geteuid();
    }

    buffer_free(&table);
    return is_listed && !is_own;
}

/* True if it was the last of a snapshot. */
static bool take_arrival(struct ucx_receiver *receiver, const struct arrival *arrival)
{
    struct fragment fragment;
    const char *whole = NULL;
    enum datagram_fault fault = datagram_read(arrival->bytes, arrival->size, &fragment);

    if (fault != DATAGRAM_SOUND || fragment.encoding != ENCODING_UCX) {
        receiver->strays++;
        return false;
    }

    uint64_t source = hash_pair(arrival->source.v4.sin_addr.s_addr, arrival->source.v4.sin_port);

    if (reassembly_add(receiver->reassembly, source, &fragment, clock_steady_ns(), &whole) !=
        FRAGMENT_COMPLETES)
        return false;

    if (is_of_another_user(&arrival->source))
        receiver->strays++;
    else if (!ucx_tally_add(&receiver->tally, source, &fragment, whole))
        receiver->losses[UCX_UNUSABLE_SNAPSHOTS]++;
    return true;
}

/* Ranks end together, so the socket is emptied again after each snapshot that took time to read. */
static void receive(struct ucx_receiver *receiver)
{
    struct buffer *arrivals = &receiver->arrivals;
    uint64_t now_ns = clock_steady_ns();

    empty_socket(receiver);
    for (size_t i = 0; i < BUFFER_COUNT(struct arrival, arrivals); i++)
        if (take_arrival(receiver, (const struct arrival *)arrivals->bytes + i))
            empty_socket(receiver);
    arrivals->size = 0;

    if (now_ns > REASSEMBLY_NS)
        reassembly_expire(receiver->reassembly, now_ns - REASSEMBLY_NS);
}

static void *keep_receiving(void *argument)
{
    struct ucx_receiver *receiver = argument;

    while (!FOLLOW(receiver->is_told_to_stop)) {
        poll(&(struct pollfd){.fd = receiver->socket, .events = POLLIN}, 1, -1);
        receive(receiver);
    }
    return NULL;
}

/* Without a thread the socket's queue still holds what fits, and the rest is counted as dropped. */
void ucx_receiver_start(struct ucx_receiver *receiver)
{
    if (receiver)
        receiver->has_thread =
            pthread_create(&receiver->thread, NULL, keep_receiving, receiver) == 0;
}

/* Ending. */

/* A shutdown wakes the thread although the socket has no peer, and keeps what has come. */
static void stop(struct ucx_receiver *receiver)
{
    PUBLISH(receiver->is_told_to_stop, true);
    shutdown(receiver->socket, SHUT_RD);
    if (receiver->has_thread)
        pthread_join(receiver->thread, NULL);

    receive(receiver);
    reassembly_expire(receiver->reassembly, UINT64_MAX);
    receiver->losses[UCX_INCOMPLETE_SNAPSHOTS] = reassembly_losses(receiver->reassembly).incomplete;
    receiver->losses[UCX_DROPPED_DATAGRAMS] = listener_drops(receiver->socket);
}

static void add_loss(struct buffer *line, uint64_t count, const char *what, const char *how)
{
    if (count)
        buffer_format(line, "%s%s %s%s %s", line->size ? ", " : "", human_count(count).text, what,
                      human_plural(count, "s"), how);
}

/* The log keeps the losses too, as if a process without a name had counted them. */
static bool tell_losses(const struct ucx_receiver *receiver, struct stats_tree *tree)
{
    const uint64_t *losses = receiver->losses;
    struct buffer line = {0};

    add_loss(&line, losses[UCX_DROPPED_DATAGRAMS], "datagram", "lost");
    add_loss(&line, losses[UCX_INCOMPLETE_SNAPSHOTS], "snapshot", "incomplete");
    add_loss(&line, losses[UCX_UNUSABLE_SNAPSHOTS], "snapshot", "damaged or too large");

    bool has_losses = line.size > 0;

    if (has_losses) {
        WARN("UCX's counters in the log may be too low: ", buffer_text(&line));
        stats_tree_add_row(tree,
                           stats_tree_add(tree, stats_tree_root(tree, ""), &stats_root_class, ""),
                           &ucx_losses_class, "", losses);
    }
    buffer_free(&line);
    return has_losses;
}

static bool has_nodes(const struct stats_tree *tree)
{
    STATS_EACH_CHILD (process, tree->root)
        if (process->first_child)
            return true;
    return false;
}

static void store(struct ucx_receiver *receiver, const char *folder)
{
    struct stats_tree *tree = ucx_tally_close(&receiver->tally);
    bool has_losses = tell_losses(receiver, tree);

    if (receiver->strays)
        WARN("ignored at the port for UCX, as not UCX's or another user's: ",
             human_count(receiver->strays).text, " message", human_plural(receiver->strays, "s"));

    if (has_losses || (tree->root && has_nodes(tree))) {
        int error = ucx_counters_store(folder, tree);

        if (error)
            WARN("UCX's counters are missing from the log: ", folder, ": ", strerror(error));
    } else if (receiver->is_spokesman && tree->root) {
        WARN("UCX sent nothing but empty snapshots: it counted nothing, or freed its counters "
             "unsent; UCX_STATS_TRIGGER=timer:1s makes it send them earlier");
    } else if (receiver->is_spokesman) {
        WARN("UCX sent nothing: the program must use a UCX built with --enable-stats, on this "
             "host, and end by exit");
    }
}

void ucx_receiver_close(struct ucx_receiver *receiver, const char *folder)
{
    if (!receiver)
        return;

    if (folder) {
        stop(receiver);
        store(receiver, folder);
    }

    if (receiver->socket >= 0)
        close(receiver->socket);
    reassembly_free(receiver->reassembly);
    ucx_tally_free(&receiver->tally);
    buffer_free(&receiver->arrivals);
    free(receiver);
}
