// tmpfile's file has no name, and is counted under the folder that holds it.
// also: -D_FILE_OFFSET_BITS=64
// expect: STDIO /tmp* STDIO_OPENS 1 STDIO_BYTES_WRITTEN 100 STDIO_BYTES_READ 40
#include "truth.h"

int main(void)
{
    CHECK(unsetenv("TMPDIR") == 0);

    FILE *stream = tmpfile();
    CHECK(stream && fwrite(buf, 1, 100, stream) == 100);
    rewind(stream);
    CHECK(fread(buf, 1, 40, stream) == 40 && fclose(stream) == 0);
}
