// Four threads write and then read one stream at once; no call is lost or counted twice.
// expect: STDIO data STDIO_WRITES 160000 STDIO_BYTES_WRITTEN 640000 STDIO_MAX_BYTE_WRITTEN 639999
// expect: STDIO data STDIO_READS 80000 STDIO_BYTES_READ 640000 STDIO_MAX_BYTE_READ 639999
// size: data 640000
#include "truth.h"

enum { THREADS = 4, ROUNDS = 10000 };

static void *write_rounds(void *stream)
{
    for (int i = 0; i < ROUNDS; i++) {
        CHECK(fwrite("123456789", 1, 9, stream) == 9);
        CHECK(fprintf(stream, "%5d", i) == 5);
        CHECK(fputc('a', stream) == 'a');

        flockfile(stream);
        CHECK(putc_unlocked('b', stream) == 'b');
        funlockfile(stream);
    }
    return NULL;
}

static void *read_rounds(void *stream)
{
    char bytes[15];

    for (int i = 0; i < ROUNDS; i++)
        CHECK(fread(bytes, 1, sizeof bytes, stream) == sizeof bytes && fgetc(stream) != EOF);
    return NULL;
}

static void on_every_thread(void *(*work)(void *), FILE *stream)
{
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, stream) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

int main(void)
{
    FILE *stream = open_stream("data", "w+");

    on_every_thread(write_rounds, stream);
    rewind(stream);
    on_every_thread(read_rounds, stream);
    CHECK(fclose(stream) == 0);
}
