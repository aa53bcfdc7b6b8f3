// I/O outside main: constructors and destructors of the program and a library, and atexit.
// library: early
// expect: POSIX library-constructor POSIX_BYTES_WRITTEN 100
// expect: POSIX constructor POSIX_BYTES_WRITTEN 200
// expect: POSIX atexit POSIX_BYTES_WRITTEN 300
// expect: POSIX destructor POSIX_BYTES_WRITTEN 400
// expect: POSIX library-destructor POSIX_BYTES_WRITTEN 500
// size: library-destructor 500
#include "truth.h"

#ifdef LIBRARY
__attribute__((constructor)) static void load(void)
{
    write_file("library-constructor", 100);
}
__attribute__((destructor)) static void unload(void)
{
    write_file("library-destructor", 500);
}
int library_call(void)
{
    return 0;
}
#else
__attribute__((constructor)) static void start(void)
{
    write_file("constructor", 200);
}
__attribute__((destructor)) static void stop(void)
{
    write_file("destructor", 400);
}
static void leave(void)
{
    write_file("atexit", 300);
}
int library_call(void);

int main(void)
{
    CHECK(atexit(leave) == 0);
    return library_call();
}
#endif
