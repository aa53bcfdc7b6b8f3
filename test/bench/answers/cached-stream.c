// Three passes over a stream. The first pays for the file, and the page cache serves the others.
// cause: none
#include "answers.h"

int main(int argc, char **argv)
{
    if (IS("setup"))
        return make_file("set", 48), 0;

    for (int pass = 0; pass < (IS("slow") ? 3 : 1); pass++) {
        FILE *set = fopen("set", "r");

        posix_fadvise(fileno(set), 0, 0, POSIX_FADV_RANDOM);
        while (fread(block, 256L * KIB, 1, set) == 1)
            continue;
        fclose(set);
    }
    compute(1.5);
}
