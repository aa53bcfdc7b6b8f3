#include "base/syscall.h"
#include "test/stats/live.h"

#include <errno.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>

static struct stats_node *node;

static void start(void)
{
    fresh_tree(ROOMY_SPOOL);
    node = add_node(&parted_kind, "file");
}

static uint64_t counted(unsigned index)
{
    look();
    return seen_row("file")[index];
}

static void handle(void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};

    EXPECT(sigaction(SIGUSR1, &action, NULL) == 0);
}

static OUT_OF_LINE void count_around_a_signal(void)
{
    struct stats_update update = begin_update(node);

    raise(SIGUSR1);
    stats_add(&update, OPENS_AT, 1);
    end_update(&update);
}

static long last_thread_id;

static void count_once(unsigned thread)
{
    (void)thread;
    last_thread_id = SYSCALL(gettid);
    count(node, OPENS_AT, 1);
}

/* The kernel still knows a thread for a moment after it was joined. */
static void run_until_gone(void (*body)(unsigned thread))
{
    run_threads(1, body);
    while (SYSCALL(tgkill, getpid(), last_thread_id, 0) != -ESRCH)
        sched_yield();
}

TEST(lanes_of_ended_threads_are_reused)
{
    start();
    count(node, OPENS_AT, 1);
    for (int i = 0; i < 100; i++)
        run_until_gone(count_once);

    CHECK_NUMBER(counted(OPENS), 101);
    CHECK_NUMBER(shard_count(node), 2);
}

static void count_in_handler(int number)
{
    (void)number;
    count(node, WRITES_AT, 1);
}

TEST(handler_that_cuts_into_an_update_uses_a_deeper_lane)
{
    start();
    handle(count_in_handler, 0);

    raise(SIGUSR1);
    CHECK_NUMBER(shard_count(node), 1);
    count_around_a_signal();
    count_around_a_signal();

    CHECK_NUMBER(shard_count(node), 2);
    CHECK_NUMBER(counted(OPENS), 2);
    CHECK_NUMBER(counted(WRITES), 3);
}

/* The alternate stack lies in this frame, and so above the update that the handler cuts into. */
static void with_alternate_stack(void (*body)(void))
{
    char stack[256 << 10];
    stack_t before;

    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &before) == 0);
    body();
    sigaltstack(&before, NULL);
}

TEST(handler_on_a_higher_stack_leaves_the_update_its_lane)
{
    start();
    handle(count_in_handler, SA_ONSTACK);
    with_alternate_stack(count_around_a_signal);

    CHECK_NUMBER(shard_count(node), 2);
    CHECK_NUMBER(counted(OPENS), 1);
    CHECK_NUMBER(counted(WRITES), 1);
}

enum { SIGNALS = 2000 };

static pthread_t target;
static unsigned handled;
static uint64_t calls_made;

static void count_and_answer(int number)
{
    (void)number;
    count(node, OPENS_AT, 1);
    __atomic_fetch_add(&handled, 1, __ATOMIC_RELAXED);
}

static void count_or_send_signals(unsigned thread)
{
    if (thread == 0) {
        PUBLISH(target, pthread_self());
        for (calls_made = 0; LOAD(handled) < SIGNALS; calls_made++)
            count(node, OPENS_AT, 1);
        return;
    }

    while (!FOLLOW(target))
        sched_yield();
    for (unsigned sent = 0; sent < SIGNALS; sent++) {
        pthread_kill(LOAD(target), SIGUSR1);
        while (LOAD(handled) == sent)
            usleep(1);
    }
}

TEST(signals_at_any_moment_lose_nothing)
{
    start();
    handle(count_and_answer, 0);
    run_threads(2, count_or_send_signals);

    CHECK_NUMBER(counted(OPENS), calls_made + SIGNALS);
    CHECK_NUMBER(seen_missed_calls(), 0);
}

TEST(calls_past_the_deepest_lane_are_missed)
{
    uintptr_t mark = stats_stack_mark();
    unsigned lanes = 0;

    start();
    for (int depth = 0; depth < 40; depth++)
        lanes += stats_lane_claim(mark -= 1024) != NULL;
    look();

    CU_ASSERT(lanes > 2 && lanes < 40);
    CHECK_NUMBER(seen_missed_calls(), 40 - lanes);
}

static sigjmp_buf escape;

static void jump_out(int number)
{
    (void)number;
    siglongjmp(escape, 1);
}

static void abandon_an_update(void)
{
    if (!sigsetjmp(escape, 1))
        count_around_a_signal();
}

TEST(lane_abandoned_by_siglongjmp_is_taken_back)
{
    start();
    handle(jump_out, 0);
    for (int i = 0; i < 100; i++)
        abandon_an_update();
    CU_ASSERT_PTR_NULL(stats_lane_try());

    struct stats_update update = begin_update(node);

    stats_add(&update, OPENS_AT, 1);
    end_update(&update);

    CHECK_NUMBER(stats_thread_lane->key, spool_generation());
    CHECK_NUMBER(shard_count(node), 1);
    CHECK_NUMBER(counted(OPENS), 1);
    CHECK_NUMBER(seen_missed_calls(), 0);
}

static void jump_out_of_own_update(int number)
{
    begin_update(node);
    jump_out(number);
}

static void abandon_in_handler_then_count(void)
{
    if (!sigsetjmp(escape, 1))
        raise(SIGUSR1);
    count(node, OPENS_AT, 1);
}

TEST(lane_abandoned_on_the_alternate_stack_is_taken_back)
{
    start();
    handle(jump_out_of_own_update, SA_ONSTACK);
    with_alternate_stack(abandon_in_handler_then_count);

    CHECK_NUMBER(shard_count(node), 1);
    CHECK_NUMBER(counted(OPENS), 1);
}

static void count_in_a_tree_of_its_own(void)
{
    EXPECT(spool_generation() == 0 && !stats_lane_try());
    EXPECT(open_tree(NULL, ROOMY_SPOOL) == 0);
    EXPECT(!stats_lane_try() && !stats_node_find(&parted_kind, "indexed", 7));

    look();
    EXPECT(!seen.root->first_child);

    node = add_node(&parted_kind, "file");
    count(node, OPENS_AT, 1);
    EXPECT(counted(OPENS) == 1);
}

TEST(forked_child_starts_from_zero)
{
    start();
    REQUIRE(stats_node_find_or_add(NULL, &parted_kind, stats_root(), "indexed", 7, NULL));
    count(node, OPENS_AT, 5);

    CHECK_IN_CHILD(count_in_a_tree_of_its_own);
    CHECK_NUMBER(counted(OPENS), 5);
}

TEST(child_forked_in_an_update_finishes_it_harmlessly)
{
    start();

    struct stats_update update = begin_update(node);
    pid_t child = fork();

    if (child == 0)
        stats_lanes_forked();
    if (stats_update_reach(&update, WRITES_AT))
        stats_add(&update, WRITES_AT, 1);
    end_update(&update);

    if (child == 0) {
        count_in_a_tree_of_its_own();
        _exit(counted(WRITES) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    CHECK_NUMBER(child_wait(child), EXIT_SUCCESS);
    CHECK_NUMBER(counted(WRITES), 1);
}
