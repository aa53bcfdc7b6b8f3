/* The check of the way to each collector: it is sent a greeting, which `iotree collect` answers. */
#include "base/clock.h"
#include "cli/doctor/doctor.h"
#include "cli/run/environment.h"
#include "transport/datagram.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* A datagram may be lost, so it is tried again. */
enum { TRIES = 3, TRY_MS = 130 };

/* Gives 0 or an error number. The socket isn't connected, because a host with several addresses may
 * answer from another; it hears of refusals since it asks for errors. */
static int greet(const union address *to)
{
    const int on = 1;
    bool is_v4 = to->any.sa_family == AF_INET;
    struct pollfd answered = {.fd = socket(to->any.sa_family, SOCK_DGRAM, 0), .events = POLLIN};
    int error = answered.fd < 0 ? errno : ETIMEDOUT;

    setsockopt(answered.fd, is_v4 ? SOL_IP : SOL_IPV6, is_v4 ? IP_RECVERR : IPV6_RECVERR, &on,
               sizeof on);
    for (int i = 0; i < TRIES && error == ETIMEDOUT; i++) {
        char answer[GREETING_SIZE];
        ssize_t size = sendto(answered.fd, GREETING, GREETING_SIZE, 0, &to->any, address_size(to));

        if (size >= 0 && poll(&answered, 1, TRY_MS) <= 0)
            continue;
        if (size < 0 || (size = recv(answered.fd, answer, sizeof answer, MSG_DONTWAIT)) < 0)
            error = errno;
        else if (size == GREETING_SIZE && memcmp(answer, GREETING_ANSWER, GREETING_SIZE) == 0)
            error = 0;
    }

    if (answered.fd >= 0)
        close(answered.fd);
    return error;
}

static void check_way(const char *host, uint16_t port, const union address *address)
{
    int error = greet(address);

    if (!error) {
        doctor_say(HEALTH_OK, "collector", "%s answers on port %u", host, port);
    } else if (error == ETIMEDOUT) {
        doctor_say(HEALTH_WARN, "collector", "%s is silent on port %u", host, port);
        doctor_advise("look at firewalls for UDP, and at its --allow; UCX's receiver and older "
                      "collectors never answer");
    } else {
        doctor_say(HEALTH_FAIL, "collector", "%s can't be reached on port %u: %s", host, port,
                   strerror(error));
        doctor_advise("start `iotree collect --listen ADDRESS` there, or mend IOTREE_STATS_DEST");
    }
}

static void check_collector(struct settings *settings, const struct destination *to)
{
    union address address;

    if (address_find(&address, to->name, to->port)) {
        check_way(to->name, to->port, &address);
        return;
    }

    const char *number = environment_ask_name_server(&settings->memory, to->name,
                                                     clock_steady_ns() + NAME_SERVER_PATIENCE_NS);

    if (number && address_from_number(&address, number, to->port)) {
        doctor_say(HEALTH_WARN, "collector",
                   "only the name server knows %s, and only `iotree run` asks that", to->name);
        doctor_advise("for plain preloading, write %s in IOTREE_STATS_DEST", number);
        check_way(to->name, to->port, &address);
    } else {
        doctor_say(HEALTH_FAIL, "collector", "no address is found for %s", to->name);
        doctor_advise("write its address in IOTREE_STATS_DEST");
    }
}

void check_collectors(struct settings *settings)
{
    bool has_any = false;

    for (size_t i = 0; i < settings->stats_dest.count; i++) {
        const struct destination *to = &settings->stats_dest.items[i];

        if (to->sink == SINK_UDP)
            check_collector(settings, to);
        has_any |= to->sink == SINK_UDP;
    }
    if (!has_any)
        doctor_say(HEALTH_OK, "collector", "none is set; to try one, give --dest udp:HOST");
}
