// dup2 over an open file hands its number to the other file. Onto itself it changes nothing.
// expect: POSIX old POSIX_BYTES_WRITTEN 100
// expect: POSIX new POSIX_BYTES_WRITTEN 600 POSIX_MAX_BYTE_WRITTEN 599 POSIX_CONSEC_WRITES 2
// expect: POSIX high POSIX_BYTES_WRITTEN 20 POSIX_MAX_BYTE_WRITTEN 19
// size: new 600
#include "truth.h"
#include <sys/resource.h>

int main(void)
{
    int old = create("old");
    int fresh = create("new");

    put(old, 100);
    put(fresh, 200);
    CHECK(dup2(fresh, old) == old);
    put(old, 200);
    CHECK(dup2(fresh, fresh) == fresh && dup2(-1, fresh) == -1);
    put(fresh, 200);

    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max < 100000 ? limit.rlim_max : 100000;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);

    int low = create("high");
    int high = dup2(low, (int)limit.rlim_cur - 1);
    put(low, 10);
    put(high, 10);
}
