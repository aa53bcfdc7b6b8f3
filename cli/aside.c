#include "cli/aside.h"

#include "base/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child sends this byte last if it succeeded. Its status can't tell, since whoever started us
 * may have left SIGCHLD ignored. */
static const char success = '\0';

/* False if time ran out before the child closed its end. */
static bool read_until(uint64_t deadline_ns, int fd, struct buffer *answer)
{
    struct pollfd readable = {.fd = fd, .events = POLLIN};
    char piece[4096];

    for (uint64_t now; (now = clock_steady_ns()) < deadline_ns;) {
        if (poll(&readable, 1, (int)((deadline_ns - now) / NS_PER_MS) + 1) <= 0)
            continue;

        ssize_t size = read(fd, piece, sizeof piece);

        if (size <= 0)
            return true;
        buffer_add(answer, piece, (size_t)size);
    }
    return false;
}

bool aside_ask(aside_work *work, const void *question, uint64_t deadline_ns, struct buffer *answer)
{
    size_t start = answer->size;
    int ends[2];

    if (clock_steady_ns() >= deadline_ns || pipe2(ends, O_CLOEXEC) != 0)
        return false;

    pid_t child = fork();

    if (child == 0)
        _exit(!work(question, ends[1]) || write(ends[1], &success, 1) < 0);
    close(ends[1]);

    if (!read_until(deadline_ns, ends[0], answer) && child > 0)
        kill(child, SIGKILL);
    if (child > 0)
        waitpid(child, NULL, 0);
    close(ends[0]);

    bool has_succeeded = answer->size > start && answer->bytes[answer->size - 1] == success;

    answer->size -= has_succeeded;
    return has_succeeded;
}
