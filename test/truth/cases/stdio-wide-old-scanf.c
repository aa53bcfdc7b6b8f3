// The wide scanf functions under the names that they had before C99.
// expect: STDIO in STDIO_READS 4 STDIO_BYTES_READ 12
// text: in 'é1é2é3é4 never read'
// stdin: in
#include "truth.h"
#include <locale.h>
#include <wchar.h>

int old_wscanf(const wchar_t *format, ...) __asm__("wscanf");
int old_fwscanf(FILE *stream, const wchar_t *format, ...) __asm__("fwscanf");
int old_vwscanf(const wchar_t *format, va_list list) __asm__("vwscanf");
int old_vfwscanf(FILE *stream, const wchar_t *format, va_list list) __asm__("vfwscanf");

THROUGH_VA_LIST(call_old_vwscanf, void *, wchar_t, old_vwscanf(format, list))
THROUGH_VA_LIST(call_old_vfwscanf, FILE *, wchar_t, old_vfwscanf(first, format, list))

int main(void)
{
    int number;

    CHECK(setlocale(LC_CTYPE, "C.UTF-8"));
    CHECK(old_wscanf(L"é%d", &number) == 1 && number == 1);
    CHECK(old_fwscanf(stdin, L"é%d", &number) == 1 && number == 2);
    CHECK(call_old_vwscanf(NULL, L"é%d", &number) == 1 && number == 3);
    CHECK(call_old_vfwscanf(stdin, L"é%d", &number) == 1 && number == 4);
}
