// getline and getdelim. With optimisation, glibc compiles getline to __getdelim.
// also: -fno-inline
// expect: STDIO data STDIO_READS 3 STDIO_BYTES_READ 17
#include "truth.h"

int main(void)
{
    char *line = NULL;
    size_t room = 0;
    FILE *f = fopen("data", "w+");
    CHECK(f && fputs("first\nkey:second\n", f) >= 0);
    rewind(f);
    CHECK(getline(&line, &room, f) == 6 && strcmp(line, "first\n") == 0);
    CHECK(getdelim(&line, &room, ':', f) == 4 && strcmp(line, "key:") == 0);
    CHECK(getline(&line, &room, f) == 7 && fclose(f) == 0);
}
