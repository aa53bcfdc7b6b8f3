// A process's first calls and its end come on the smallest thread stack, or in a handler whose
// stack has 3 KiB beside the kernel's frame. A guard page lies below it.
// expect: POSIX in-thread POSIX_BYTES_WRITTEN 100
// expect: POSIX in-handler POSIX_BYTES_WRITTEN 100
// expect: POSIX by-exec POSIX_BYTES_WRITTEN 200
// cflags: -Wl,-z,now
#include "truth.h"
#include <limits.h>
#include <sys/mman.h>

enum { PAGE = 4096, WHOLE = 64 * PAGE, HANDLERS_ROOM = 3 << 10 };

static char *self;
static char *handlers_frame;

static void use_files(const char *name)
{
    struct stat status;

    write_file("draft", 1);
    CHECK(stat("draft", &status) == 0 && rename("draft", "final") == 0);
    write_file(name, 100);

    pid_t child = vfork();

    if (child == 0)
        _exit(execve(self, (char *[]){self, "by-exec", NULL}, (char *[]){NULL}));
    _exit(reap(child));
}

static void *in_thread(void *name)
{
    use_files(name);
    return NULL;
}

static void in_handler(int number)
{
    if (number == SIGUSR1)
        handlers_frame = __builtin_frame_address(0);
    else
        use_files("in-handler");
}

static void run_thread(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &attributes, in_thread, "in-thread") == 0);
    pthread_join(thread, NULL);
}

static void run_handler(void)
{
    char *pages = mmap(NULL, WHOLE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction action = {.sa_handler = in_handler, .sa_flags = SA_ONSTACK};
    stack_t stack = {.ss_sp = pages, .ss_size = WHOLE};

    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR2, &action, NULL) == 0);
    CHECK(sigaltstack(&stack, NULL) == 0 && raise(SIGUSR1) == 0);

    size_t guard = (size_t)sysconf(_SC_PAGESIZE);

    stack.ss_size = (size_t)(pages + WHOLE - handlers_frame) + HANDLERS_ROOM;
    stack.ss_sp = pages + guard;
    CHECK(mprotect(pages, guard, PROT_NONE) == 0 && sigaltstack(&stack, NULL) == 0);
    raise(SIGUSR2);
}

int main(int argc, char **argv)
{
    pid_t child;

    if (argc > 1) {
        write_file(argv[1], 100);
        return 0;
    }

    self = argv[0];
    if ((child = fork()) == 0)
        run_thread();
    CHECK(reap(child) == 0);
    if ((child = fork()) == 0)
        run_handler();
    CHECK(reap(child) == 0);
}
