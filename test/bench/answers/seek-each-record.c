// Before each record, a parser asks again and again where in the file it is.
// cause: needless-seeks
// site: find_record
// local: yes
#include "answers.h"

SITE int find_record(int fd, off_t at)
{
    for (int i = 0; i < 600; i++)
        if (lseek(fd, 0, SEEK_CUR) != at)
            return 0;
    return 1;
}

int main(int argc, char **argv)
{
    if (IS("setup"))
        return make_file("records", 256), 0;

    int fd = open("records", O_RDONLY);

    for (off_t at = 0; at < 256L * MIB; at += 32L * KIB) {
        assert(!IS("slow") || find_record(fd, at));
        assert(read(fd, block, 32L * KIB) == 32L * KIB);
    }
    compute(0.5);
}
