// 2,000 short-lived threads with small stacks each open, write and close one file.
// expect: POSIX data POSIX_OPENS 2000 POSIX_WRITES 2000 POSIX_BYTES_WRITTEN 20000
#include "truth.h"

static void *work(void *unused)
{
    write_file("data", 10);
    return unused;
}

int main(void)
{
    pthread_t thread[20];
    pthread_attr_t small;
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 128 << 10) == 0);
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 20; i++)
            CHECK(pthread_create(&thread[i], &small, work, NULL) == 0);
        for (int i = 0; i < 20; i++)
            CHECK(pthread_join(thread[i], NULL) == 0);
    }
}
