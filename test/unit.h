/* Declares unit tests. A test program is a file of TESTs that use CUnit's assertions; it runs them
 * all in order, or only those named as its arguments. */
#ifndef IOTREE_TEST_UNIT_H
#define IOTREE_TEST_UNIT_H

#include <CUnit/CUnit.h>
#include <stdint.h>

/* TEST(forked_child_starts_from_zero) { ... }. A test that asserts nothing fails. */
#define TEST(behaviour)                                            \
    static void behaviour(void);                                   \
    __attribute__((constructor)) static void add_##behaviour(void) \
    {                                                              \
        unit_add(#behaviour, behaviour);                           \
    }                                                              \
    static void behaviour(void)

/* Ends the test unless `condition` holds. */
#define REQUIRE(condition) \
    ((condition) ? unit_pass() : unit_abandon(#condition, __FILE__, __LINE__))

/* Comparisons that show both sides when they differ. */
#define CHECK_NUMBER(got, want) \
    unit_check_number((int64_t)(got), (int64_t)(want), #got, __FILE__, __LINE__)
#define CHECK_TEXT(got, want) unit_check_text(got, want, #got, __FILE__, __LINE__)

/* Every test starts the same sequence anew, from IOTREE_TEST_SEED or a fixed seed. Only the
 * test's own thread may draw from it. */
uint64_t random_next(void);
uint64_t random_below(uint64_t bound);

void unit_add(const char *name, void (*test)(void));
void unit_pass(void);
_Noreturn void unit_abandon(const char *condition, const char *file, unsigned line);
void unit_check_number(int64_t got, int64_t want, const char *what, const char *file,
                       unsigned line);
void unit_check_text(const char *got, const char *want, const char *what, const char *file,
                     unsigned line);

#endif
