// fscanf in C99's forms and the older ones, over many buffers. At end of file it is not a read.
// expect: STDIO data STDIO_READS 4000 STDIO_BYTES_READ 40000 STDIO_MAX_BYTE_READ 39999
// expect: STDIO in STDIO_READS 2 STDIO_BYTES_READ 5
// text: in '12 34 56'
// stdin: in
#include "truth.h"

int old_fscanf(FILE *stream, const char *format, ...) __asm__("fscanf");
int old_vfscanf(FILE *stream, const char *format, va_list list) __asm__("vfscanf");
int old_scanf(const char *format, ...) __asm__("scanf");
int old_vscanf(const char *format, va_list list) __asm__("vscanf");

THROUGH_VA_LIST(call_vfscanf, FILE *, char, vfscanf(first, format, list))
THROUGH_VA_LIST(call_old_vfscanf, FILE *, char, old_vfscanf(first, format, list))
THROUGH_VA_LIST(call_old_vscanf, void *, char, old_vscanf(format, list))

int main(void)
{
    int (*const forms[])(FILE *, const char *, ...) = {fscanf, call_vfscanf, old_fscanf,
                                                       call_old_vfscanf};
    FILE *stream = open_stream("data", "w+");
    int number;

    for (int i = 0; i < 4000; i++)
        CHECK(fprintf(stream, "%10d", i) == 10);
    rewind(stream);
    for (int i = 0; i < 4000; i++)
        CHECK(forms[i % 4](stream, "%d", &number) == 1 && number == i);
    for (int i = 0; i < 4; i++)
        CHECK(forms[i](stream, "%d", &number) == EOF);

    CHECK(old_scanf("%d", &number) == 1 && number == 12);
    CHECK(call_old_vscanf(NULL, "%d", &number) == 1 && number == 34);
}
