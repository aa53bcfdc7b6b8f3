/* Parses text as one type of setting. What it allocates lasts until the test program ends. */
#ifndef IOTREE_TEST_CONFIG_VALUES_H
#define IOTREE_TEST_CONFIG_VALUES_H

#include "config/types.h"
#include "test/unit.h"

/* The bits of ids 1 to 6, 8, 9 and 15. */
enum { ALL_MODULES = 0x837e };

#define PARSE(type, text, field) CHECK_TEXT(problem_with(&(type), text, &(field)), "")

/* "" if there is none. */
static inline const char *problem_with(const struct setting_type *type, const char *text,
                                       void *field)
{
    static struct arena memory;
    const char *problem = type->parse(text, field, &memory);

    return problem ? problem : "";
}

static inline void check_refused(const struct setting_type *type, const char *text,
                                 const char *reason)
{
    uint64_t field[8];
    const char *problem = problem_with(type, text, field);

    CHECK_TEXT(strstr(problem, reason) ? reason : text, reason);
}

#endif
