// In append mode writes land at the end, wherever the stream was reading.
// expect: STDIO log STDIO_BYTES_WRITTEN 200 STDIO_MAX_BYTE_WRITTEN 5199
// expect: STDIO both STDIO_MAX_BYTE_READ 9 STDIO_MAX_BYTE_WRITTEN 5099
// input: log 5000
// input: both 5000
// size: log 5200
// size: both 5100
#include "truth.h"

int main(void)
{
    for (int i = 0; i < 2; i++) {
        FILE *log = open_stream("log", "a");
        CHECK(fwrite(buf, 1, 100, log) == 100 && fclose(log) == 0);
    }

    FILE *both = open_stream("both", "a+");
    CHECK(fread(buf, 1, 10, both) == 10 && fseek(both, 20, SEEK_SET) == 0);
    CHECK(fwrite(buf, 1, 100, both) == 100 && fclose(both) == 0);
}
