#include "base/file.h"

#include "test/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

static int pipe_without_reader(void)
{
    int ends[2];

    EXPECT(pipe(ends) == 0 && close(ends[0]) == 0);
    signal(SIGPIPE, SIG_DFL);
    return ends[1];
}

static bool is_blocked(int number)
{
    sigset_t blocked;

    sigprocmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, number);
}

static void write_to_a_closed_pipe(void)
{
    int fd = pipe_without_reader();
    bool was_blocked = is_blocked(SIGPIPE);

    errno = EDOM;
    EXPECT(file_write_all(fd, "x", 1) == EPIPE);
    EXPECT(errno == EDOM && is_blocked(SIGPIPE) == was_blocked);
}

TEST(closed_pipe_raises_no_sigpipe)
{
    CHECK_IN_CHILD(write_to_a_closed_pipe);
}

static void write_with_sigpipe_pending(void)
{
    int fd = pipe_without_reader();
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);

    EXPECT(file_write_all(fd, "x", 1) == EPIPE);
    EXPECT(sigpending(&signals) == 0 && !sigismember(&signals, SIGPIPE));

    EXPECT(write(fd, "x", 1) < 0 && file_write_all(fd, "x", 1) == EPIPE);
    EXPECT(sigpending(&signals) == 0 && sigismember(&signals, SIGPIPE) && is_blocked(SIGPIPE));
}

TEST(only_the_programs_own_sigpipe_stays_pending)
{
    CHECK_IN_CHILD(write_with_sigpipe_pending);
}

static void write_past_the_size_limit(void)
{
    FILE *file = tmpfile();

    EXPECT(file);
    signal(SIGXFSZ, SIG_DFL);
    child_limit(RLIMIT_FSIZE, 4);
    EXPECT(file_write_all(fileno(file), "too long", 8) == EFBIG);
}

TEST(file_size_limit_raises_no_sigxfsz)
{
    CHECK_IN_CHILD(write_past_the_size_limit);
}

static char message[1 << 20];
static int channel[2];

static void send_message(void)
{
    close(channel[0]);
    fcntl(channel[1], F_SETFL, O_NONBLOCK);
    EXPECT(file_write_all(channel[1], message, sizeof message) == 0);
}

TEST(everything_goes_through_a_nonblocking_pipe)
{
    static char received[sizeof message + 1];

    for (size_t i = 0; i < sizeof message; i++)
        message[i] = (char)random_next();
    REQUIRE(pipe(channel) == 0);

    pid_t sender = child_start(send_message);
    FILE *in = fdopen(channel[0], "r");

    close(channel[1]);
    CHECK_NUMBER(fread(received, 1, sizeof received, in), sizeof message);
    CU_ASSERT(memcmp(received, message, sizeof message) == 0);
    CHECK_NUMBER(child_wait(sender), EXIT_SUCCESS);
    fclose(in);
}

TEST(text_is_cut_to_fit_and_empty_if_unreadable)
{
    char text[6];

    CHECK_NUMBER(file_read_text("/proc/self/status", text, sizeof text), 5);
    CHECK_TEXT(text, "Name:");
    CHECK_NUMBER(file_read_text("/", text, sizeof text), 0);
    CHECK_TEXT(text, "");
    CHECK_NUMBER(file_read_text("", text, sizeof text), 0);
}
