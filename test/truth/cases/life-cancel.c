// Threads are cancelled inside wrappers. No lock stays held, and later calls are counted.
// expect: POSIX after POSIX_WRITES 80
// expect: STDIO stream STDIO_OPENS 1 STDIO_WRITES >=80
#include "truth.h"
#include <semaphore.h>

static FILE *stream;
static sem_t started;

static void *work(void *number)
{
    int fd = fileno(stream);

    for (sem_post(&started);;) {
        switch ((size_t)number % 4) {
        case 0:
            CHECK(pwrite(fd, buf, 10, 0) == 10);
            break;
        case 1:
            CHECK(fwrite(buf, 5000, 1, stream) == 1 && fseek(stream, 0, SEEK_SET) == 0);
            break;
        case 2:
            CHECK(fprintf(stream, "%9s", "x") == 9 && fflush(NULL) == 0);
            break;
        default:
            close(create("opened"));
        }
    }
}

int main(void)
{
    stream = open_stream("stream", "w");
    sem_init(&started, 0, 0);

    for (size_t i = 0; i < 80; i++) {
        pthread_t thread;
        void *result;

        CHECK(pthread_create(&thread, NULL, work, (void *)i) == 0 && sem_wait(&started) == 0);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED && fputs("free", stream) >= 0);
        write_file("after", 1);
    }
    CHECK(fclose(stream) == 0);
}
