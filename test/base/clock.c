#include "base/clock.h"
#include "test/unit.h"

TEST(more_ticks_than_fit_in_nanoseconds_count_as_none)
{
    CHECK_NUMBER(clock_ticks_to_ns(1000, 0.25), 250);
    CHECK_NUMBER(clock_ticks_to_ns(UINT64_MAX, 40), 0);
}
