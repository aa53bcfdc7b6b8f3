// Wide characters count as the bytes that encode them: é is two in UTF-8, and € is three.
// also: -D_FORTIFY_SOURCE=2
// expect: STDIO data STDIO_WRITES 8000 STDIO_BYTES_WRITTEN 28000 STDIO_MAX_BYTE_WRITTEN 27999
// expect: STDIO data STDIO_READS 8000 STDIO_BYTES_READ 28000 STDIO_MAX_BYTE_READ 27999
// size: data 28000
#include "truth.h"
#include <locale.h>
#include <wchar.h>

THROUGH_VA_LIST(call_vfwprintf, FILE *, wchar_t, vfwprintf(first, format, list))
THROUGH_VA_LIST(call_vfwscanf, FILE *, wchar_t, vfwscanf(first, format, list))

static void write_28_bytes(FILE *stream)
{
    CHECK(fputwc(L'é', stream) == L'é');
    CHECK(putwc(L'€', stream) == L'€');
    CHECK(fputwc_unlocked(L'a', stream) == L'a');
    CHECK(putwc_unlocked(L'é', stream) == L'é');
    CHECK(fwprintf(stream, L"€%d", 12) == 3);
    CHECK(call_vfwprintf(stream, L"é%d", 345) == 4);
    CHECK(fputws(L"b€\n", stream) >= 0);
    CHECK(fputws_unlocked(L"éé\n", stream) >= 0);
}

static void read_28_bytes(FILE *stream)
{
    wchar_t line[16];
    int number;

    CHECK(fgetwc(stream) == L'é');
    CHECK(getwc(stream) == L'€');
    CHECK(fgetwc_unlocked(stream) == L'a');
    CHECK(getwc_unlocked(stream) == L'é');
    CHECK(fwscanf(stream, L"€%d", &number) == 1 && number == 12);
    CHECK(call_vfwscanf(stream, L"é%d", &number) == 1 && number == 345);
    CHECK(fgetws(line, unknown(16), stream) && wcscmp(line, L"b€\n") == 0);
    CHECK(fgetws_unlocked(line, unknown(16), stream) && wcscmp(line, L"éé\n") == 0);
}

int main(void)
{
    CHECK(setlocale(LC_CTYPE, "C.UTF-8"));

    FILE *stream = open_stream("data", "w");
    for (int i = 0; i < 1000; i++)
        write_28_bytes(stream);
    CHECK(fclose(stream) == 0);

    stream = open_stream("data", "r");
    for (int i = 0; i < 1000; i++)
        read_28_bytes(stream);
    CHECK(fgetwc(stream) == WEOF && fclose(stream) == 0);
}
