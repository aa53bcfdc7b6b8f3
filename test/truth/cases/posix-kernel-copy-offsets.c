// sendfile and copy_file_range use the offsets that they are given, and else move the position.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX sent-from POSIX_READS 2 POSIX_BYTES_READ 1010 POSIX_MAX_BYTE_READ 3999
// expect: POSIX sent-to POSIX_WRITES 2 POSIX_CONSEC_WRITES 1 POSIX_MAX_BYTE_WRITTEN 1009
// expect: POSIX copied-from POSIX_READS 2 POSIX_BYTES_READ 510 POSIX_MAX_BYTE_READ 4999
// expect: POSIX copied-to POSIX_WRITES 2 POSIX_BYTES_WRITTEN 510 POSIX_MAX_BYTE_WRITTEN 7499
// input: sent-from 5000
// input: copied-from 5000
// size: copied-to 7500
#include "truth.h"
#include <sys/sendfile.h>

int main(void)
{
    int source = open("sent-from", O_RDONLY);
    int target = create("sent-to");
    off_t offset = 3000;

    CHECK(sendfile(target, source, &offset, 1000) == 1000 && offset == 4000);
    get(source, 10);
    put(target, 10);

    off64_t from = 4500;
    off64_t to = 7000;

    source = open("copied-from", O_RDONLY);
    target = create("copied-to");
    CHECK(copy_file_range(source, &from, target, &to, 2000, 0) == 500 && to == 7500);
    get(source, 10);
    put(target, 10);
}
