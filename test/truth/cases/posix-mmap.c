// Two mappings of a file are counted; an anonymous mapping is not.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX data POSIX_MMAPS 2 POSIX_READS 0 POSIX_WRITES 0
// input: data 8192
#include "truth.h"
#include <sys/mman.h>

int main(void)
{
    int fd = open("data", O_RDWR);
    char *writer = mmap(NULL, 8192, PROT_WRITE, MAP_SHARED, fd, 0);
    char *reader = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 4096);
    CHECK(writer != MAP_FAILED && reader != MAP_FAILED);
    CHECK(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    writer[4096] = 'y';
    CHECK(reader[0] == 'y' && reader[1] == 'x');
}
