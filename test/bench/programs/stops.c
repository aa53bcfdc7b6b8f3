/* Reads a cached file in small pieces, and prints the nanoseconds that each read took.
 * Usage: stops FOLDER CALLS WAY, where WAY is libc, stream or inline. */
#include "base/cpu.h"
#include "workload.h"

#include <string.h>
#include <sys/syscall.h>

enum { PIECE = 64, BLOCK = 4096 };

int main(int argc, char **argv)
{
    static char bytes[BLOCK];

    need(argc == 4 && chdir(argv[1]) == 0, "usage");

    long calls = strtol(argv[2], NULL, 10);
    int fd = open("data", O_RDWR | O_CREAT, 0600);
    FILE *stream = fopen("data", "r");
    bool is_inline = strcmp(argv[3], "inline") == 0;
    bool is_stream = strcmp(argv[3], "stream") == 0;

    need(stream, "data");
    for (long i = 0; i < (is_stream ? calls : 1); i++)
        need(write(fd, bytes, BLOCK) == BLOCK, "write");

    double start = now_ns();

    for (long i = 0; i < calls; i++) {
        if (is_stream)
            need(fread(bytes, 1, BLOCK - 1, stream) && fgetc(stream) == 0, "fread");
        else if (is_inline)
            need(cpu_syscall(SYS_pread64, fd, (long)bytes, PIECE, 0, 0, 0) == PIECE, "inline");
        else
            need(pread(fd, bytes, PIECE, 0) == PIECE, "pread");
    }
    printf("%f\n", (now_ns() - start) / (double)calls);
    return 0;
}
