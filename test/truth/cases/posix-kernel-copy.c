// sendfile and copy_file_range read one file and write another inside the kernel.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX source POSIX_BYTES_READ 5000
// expect: POSIX sent POSIX_BYTES_WRITTEN 2000
// expect: POSIX copied POSIX_BYTES_WRITTEN 3000
// input: source 5000
// size: sent 2000
// size: copied 3000
#include "truth.h"
#include <sys/sendfile.h>

int main(void)
{
    int source = open("source", O_RDONLY);
    CHECK(sendfile(create("sent"), source, NULL, 2000) == 2000);
    CHECK(copy_file_range(source, NULL, create("copied"), NULL, 3000, 0) == 3000);
}
