/* Memory and shutdown cost as the number of files grows.
 *
 *   [PROFILER] manyfiles FOLDER FILES
 *
 * Opens FILES files in FOLDER, writes 100 bytes to each and closes it. Prints "PEAK_KIB END_NS":
 * its largest resident size, and the monotonic clock when it was done.
 */
#include "workload.h"

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: manyfiles FOLDER FILES\n", stderr);
        return 2;
    }

    write_many_files(argv[1], atol(argv[2]), 0);
    printf("%ld %.0f\n", peak_kib(), now_ns());
    return EXIT_SUCCESS;
}
