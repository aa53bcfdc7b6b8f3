/* What phases cost a C program.
 *
 *   iotree run -- phases FOLDER ROUNDS CALLS
 *
 * Prints the nanoseconds of a begin and end, of a pread outside any phase, and of one in phases
 * that alternate, without their begins and ends. Each is the best of ROUNDS rounds of CALLS calls,
 * which take turns. Last come the KiB by which memory grew after the first round.
 */
#include "workload.h"

#include <iotree/iotree.h>

enum { NAMES = 10, BLOCK = 64 };
enum work { MARKING = 1, READING = 2, BOTH = MARKING | READING };

static double time_round(enum work work, int fd, long calls)
{
    static const char *const names[NAMES] = {"load",     "decode",    "augment", "forward",
                                             "backward", "update",    "log",     "validate",
                                             "predict",  "checkpoint"};
    char block[BLOCK];
    double start = now_ns();

    for (long i = 0; i < calls; i++) {
        if (work & MARKING)
            need(iotree_phase_begin(names[i % NAMES]) == IOTREE_OK, "begin");
        if (work & READING)
            need(pread(fd, block, BLOCK, 0) == BLOCK, "pread");
        if (work & MARKING)
            iotree_phase_end();
    }
    return (now_ns() - start) / (double)calls;
}

int main(int argc, char **argv)
{
    static const char zeros[BLOCK];
    double best[BOTH + 1] = {0};
    long first_kib = 0;

    need(argc == 4 && chdir(argv[1]) == 0, "usage: phases FOLDER ROUNDS CALLS");

    int fd = open("data", O_RDWR | O_CREAT, 0600);

    need(fd >= 0 && write(fd, zeros, BLOCK) == BLOCK, "data");
    for (long round = 0; round < atol(argv[2]); round++) {
        for (enum work work = MARKING; work <= BOTH; work++) {
            double ns = time_round(work, fd, atol(argv[3]));

            best[work] = round == 0 || ns < best[work] ? ns : best[work];
        }

        /* The first look at the memory takes some itself. */
        if (round == 0 && peak_kib())
            first_kib = peak_kib();
    }

    long grown_kib = peak_kib() - first_kib;

    printf("%.2f %.2f %.2f %ld\n", best[MARKING], best[READING], best[BOTH] - best[MARKING],
           grown_kib);
    return EXIT_SUCCESS;
}
