#include "base/warn.h"

#include "test/unit.h"

#include <errno.h>
#include <unistd.h>

/* Warns with `fd` as stderr, and closes it. Gives what became of errno. */
static int warn_into(int fd)
{
    int saved = dup(STDERR_FILENO);

    dup2(fd, STDERR_FILENO);
    errno = EDOM;
    WARN("can't use ", "a\nb");

    int error = errno;

    dup2(saved, STDERR_FILENO);
    close(saved);
    close(fd);
    return error;
}

TEST(warning_is_one_escaped_line)
{
    char text[64] = {0};
    int ends[2];

    REQUIRE(pipe(ends) == 0);
    warn_into(ends[1]);
    CU_ASSERT(read(ends[0], text, sizeof text - 1) > 0);
    CHECK_TEXT(text, "iotree: can't use a\\x0ab\n");
    close(ends[0]);
}

TEST(closed_pipe_raises_no_signal_and_leaves_errno)
{
    int ends[2];

    REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0);
    CHECK_NUMBER(warn_into(ends[1]), EDOM);
}
