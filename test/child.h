/* Runs part of a test in a forked child, for what changes or ends a process. CUnit's assertions
 * don't reach the parent from there, so a child uses EXPECT. */
#ifndef IOTREE_TEST_CHILD_H
#define IOTREE_TEST_CHILD_H

#include "test/unit.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Ends the process unless `condition` holds. Any thread may use it. */
#define EXPECT(condition) child_expect(condition, #condition, __FILE__, __LINE__)

static inline void child_expect(bool holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
        _exit(EXIT_FAILURE);
    }
}

static inline pid_t child_start(void (*body)(void))
{
    fflush(NULL);

    pid_t child = fork();

    if (child == 0) {
        body();
        _exit(EXIT_SUCCESS);
    }
    REQUIRE(child > 0);
    return child;
}

/* Its exit status, or minus the signal that ended it. */
static inline int child_wait(pid_t child)
{
    int status = 0;

    REQUIRE(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

#define CHECK_IN_CHILD(body) CHECK_NUMBER(child_wait(child_start(body)), EXIT_SUCCESS)

static inline void child_limit(int resource, rlim_t most)
{
    EXPECT(setrlimit(resource, &(struct rlimit){most, most}) == 0);
}

#endif
