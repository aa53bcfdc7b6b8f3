#include "stats/schema/record_id.h"

#include "base/compiler.h"
#include "test/unit.h"

#include <string.h>

/* As Darshan 3.5.0 logged them. The lengths lie on both sides of the hash's words and blocks. */
TEST(ids_are_those_that_darshan_gives)
{
    static const struct {
        const char *name;
        uint64_t id;
    } known[] = {
        {"/tmp/i/a", UINT64_C(11907971237518710340)},
        {"/tmp/i/ab", UINT64_C(5598120508655869791)},
        {"/tmp/i/é€", UINT64_C(18247974923907585950)},
        {"/tmp/i/abcdefghi", UINT64_C(11607775323937648884)},
        {"/tmp/i/abcdefghij", UINT64_C(11486404805663186259)},
        {"/tmp/i/abcdefghijklmnop", UINT64_C(16842461232140839255)},
        {"/tmp/i/abcdefghijklmnopq", UINT64_C(8981912922298811425)},
        {"/tmp/i/abcdefghijklmnopqr", UINT64_C(11229661013121568293)},
        {"/tmp/i/abcdefghijklmnopqrstuvwxyz0123456789ABCD", UINT64_C(4664042653602848596)},
        {"/tmp/i/abcdefghijklmnopqrstuvwxyz0123456789ABCDE", UINT64_C(8574180631687450275)},
        {"/tmp/i/abcdefghijklmnopqrstuvwxyz0123456789ABCDEF", UINT64_C(8263283538028060340)},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++)
        CHECK_NUMBER(record_id(known[i].name, strlen(known[i].name)), known[i].id);
}

TEST(bytes_after_the_name_do_not_matter)
{
    CHECK_NUMBER(record_id("/data/one", 6), record_id("/data/two", 6));
}
