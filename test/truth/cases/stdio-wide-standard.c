// The wide functions of the standard streams, which are left open at exit. A character that is
// pushed back counts once.
// also: -D_FORTIFY_SOURCE=2
// expect: STDIO out STDIO_WRITES 4 STDIO_BYTES_WRITTEN 15
// expect: STDIO in STDIO_READS 5 STDIO_BYTES_READ 15
// text: in 'é€€12é345 never read'
// stdin: in
// stdout: out
// size: out 15
#include "truth.h"
#include <locale.h>
#include <wchar.h>

THROUGH_VA_LIST(call_vwprintf, void *, wchar_t, vwprintf(format, list))
THROUGH_VA_LIST(call_vwscanf, void *, wchar_t, vwscanf(format, list))

int main(void)
{
    int number;

    CHECK(setlocale(LC_CTYPE, "C.UTF-8"));
    CHECK(putwchar(L'é') == L'é');
    CHECK(putwchar_unlocked(L'€') == L'€');
    CHECK(wprintf(L"€%d", 12) == 3);
    CHECK(call_vwprintf(NULL, L"é%d", 345) == 4);

    CHECK(getwchar() == L'é' && ungetwc(L'é', stdin) == L'é');
    CHECK(getwchar() == L'é');
    CHECK(getwchar_unlocked() == L'€');
    CHECK(wscanf(L"€%d", &number) == 1 && number == 12);
    CHECK(call_vwscanf(NULL, L"é%d", &number) == 1 && number == 345);
}
