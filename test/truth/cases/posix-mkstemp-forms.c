// Each of the mkstemp family names its file by the filled-in template, and heeds its flags.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX a-?????? POSIX_OPENS 1 POSIX_BYTES_WRITTEN 100
// expect: POSIX b-?????? POSIX_OPENS 1 POSIX_BYTES_WRITTEN 400 POSIX_MAX_BYTE_WRITTEN 399
// expect: POSIX c-??????.c POSIX_OPENS 1 POSIX_BYTES_WRITTEN 300
// expect: POSIX d-??????.d POSIX_OPENS 1 POSIX_BYTES_WRITTEN 400
// expect: POSIX *XXXXXX* FILES 0
#include "truth.h"

int main(void)
{
    put(mkstemp((char[]){"a-XXXXXX"}), 100);
    put(mkstemps((char[]){"c-XXXXXX.c"}, 2), 300);
    put(mkostemps((char[]){"d-XXXXXX.d"}, 2, O_CLOEXEC), 400);

    int appending = mkostemp((char[]){"b-XXXXXX"}, O_APPEND);
    put(appending, 200);
    CHECK(lseek(appending, 0, SEEK_SET) == 0);
    put(appending, 200);
}
