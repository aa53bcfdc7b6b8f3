#include "base/names.h"

#include "test/unit.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

TEST(every_error_number_has_a_text)
{
    CHECK_TEXT(error_text(EPIPE), "Broken pipe");
    CHECK_TEXT(error_text(100000), "Unknown error");
}

TEST(numbers_that_are_nobodys_have_no_name)
{
    CHECK_TEXT(error_name(ENOENT), "ENOENT");
    CHECK_TEXT(signal_name(SIGTERM), "TERM");
    CU_ASSERT(!error_name(-1) && !error_name(100000));
    CU_ASSERT(!signal_name(-1) && !signal_name(0) && !signal_name(SIGRTMIN));
}

#if __GLIBC_PREREQ(2, 32)
TEST(names_are_glibcs)
{
    for (int error = 1; error <= EHWPOISON; error++)
        if (strerrorname_np(error))
            CHECK_TEXT(error_name(error), strerrorname_np(error));
    for (int number = 1; number <= SIGSYS; number++)
        CHECK_TEXT(signal_name(number), sigabbrev_np(number));
}
#endif
