#include "test/unit.h"

#include <CUnit/Basic.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_MESSAGE = 4096 };

static CU_pSuite suite;
static uint64_t seed = 1;
static uint64_t random_state;
static unsigned assertions_before;

/* SplitMix64. */
uint64_t random_next(void)
{
    uint64_t value = random_state += UINT64_C(0x9e3779b97f4a7c15);

    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

uint64_t random_below(uint64_t bound)
{
    return random_next() % bound;
}

void unit_pass(void)
{
    CU_PASS("required");
}

void unit_abandon(const char *condition, const char *file, unsigned line)
{
    CU_assertImplementation(CU_FALSE, line, condition, file, "", CU_TRUE);
    abort();
}

void unit_check_number(int64_t got, int64_t want, const char *what, const char *file, unsigned line)
{
    char message[LONGEST_MESSAGE];

    message[0] = '\0';
    if (got != want)
        snprintf(message, sizeof message, "%s is %" PRId64 ", not %" PRId64, what, got, want);
    CU_assertImplementation(got == want, line, message, file, "", CU_FALSE);
}

void unit_check_text(const char *got, const char *want, const char *what, const char *file,
                     unsigned line)
{
    char message[LONGEST_MESSAGE];
    bool same = got && strcmp(got, want) == 0;

    message[0] = '\0';
    if (!same)
        snprintf(message, sizeof message, "%s is \"%s\", not \"%s\"", what, got ? got : "(null)",
                 want);
    CU_assertImplementation(same, line, message, file, "", CU_FALSE);
}

static void before_test(void)
{
    random_state = seed;
    assertions_before = CU_get_number_of_asserts();
}

static void after_test(void)
{
    if (CU_get_number_of_asserts() == assertions_before)
        CU_assertImplementation(CU_FALSE, 0, "the test asserts nothing", "", "", CU_FALSE);
}

void unit_add(const char *name, void (*test)(void))
{
    if (!suite && CU_initialize_registry() == CUE_SUCCESS)
        suite = CU_add_suite_with_setup_and_teardown("unit", NULL, NULL, before_test, after_test);

    if (!suite || !CU_add_test(suite, name, test)) {
        fprintf(stderr, "can't add the test %s: %s\n", name, CU_get_error_msg());
        exit(EXIT_FAILURE);
    }
}

static bool activate_only(char **names)
{
    for (CU_pTest test = suite->pTest; test; test = test->pNext)
        CU_set_test_active(test, CU_FALSE);
    CU_set_fail_on_inactive(CU_FALSE);

    for (; *names; names++) {
        if (CU_set_test_active(CU_get_test(suite, *names), CU_TRUE) != CUE_SUCCESS) {
            fprintf(stderr, "no test is named %s\n", *names);
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    const char *chosen_seed = getenv("IOTREE_TEST_SEED");

    if (!suite || (argc > 1 && !activate_only(argv + 1)))
        return EXIT_FAILURE;
    if (chosen_seed)
        seed = strtoull(chosen_seed, NULL, 0);

    CU_basic_set_mode(CU_BRM_VERBOSE);
    bool passed = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_failure_records() == 0;

    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
