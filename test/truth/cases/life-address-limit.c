// The program lowers its own limit on address space, and can still use nearly all of it.
// expect: POSIX before POSIX_BYTES_WRITTEN 100
// expect: POSIX after POSIX_BYTES_WRITTEN 100
#include "truth.h"
#include <sys/mman.h>
#include <sys/resource.h>

int main(void)
{
    write_file("before", 100);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){128 << 20, 128 << 20}) == 0);
    CHECK(mmap(NULL, 100 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    write_file("after", 100);
}
