// A library does I/O as it is loaded and unloaded, while another thread makes its first calls.
// One loaded into a namespace of its own has another libc, and works uncounted.
// expect: POSIX loaded POSIX_WRITES 50
// expect: POSIX unloaded POSIX_WRITES 50
// expect: STDIO beside STDIO_WRITES 500
// library: plugin
// cflags: -Wl,--as-needed -ldl
#include "truth.h"

#ifdef LIBRARY

__attribute__((constructor)) static void loaded(void)
{
    write_file(access("apart", F_OK) == 0 ? "apart" : "loaded", 1);
}

__attribute__((destructor)) static void unloaded(void)
{
    write_file(access("apart", F_OK) == 0 ? "apart" : "unloaded", 1);
}

#else
#include <dlfcn.h>

static void *work(void *unused)
{
    for (int i = 0; i < 500; i++) {
        FILE *stream = open_stream("beside", "w");

        CHECK(fputs("x", stream) >= 0 && fclose(stream) == 0);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    void *library;

    (void)argc;
    snprintf(buf, sizeof buf, "%.*s/libplugin.so", (int)(strrchr(argv[0], '/') - argv[0]), argv[0]);
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
    for (int i = 0; i < 50; i++)
        CHECK((library = dlopen(buf, RTLD_NOW)) && dlclose(library) == 0);
    CHECK(pthread_join(thread, NULL) == 0);

    CHECK(!dlopen("no-such-library", RTLD_NOW));
    CHECK(fsync(create("apart")) == 0 && dlerror());
    CHECK((library = dlmopen(LM_ID_NEWLM, buf, RTLD_NOW)) && dlclose(library) == 0);
}

#endif
