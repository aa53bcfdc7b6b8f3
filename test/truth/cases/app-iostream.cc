// cin and cout on files: through stdio when they are in step with it, and else on descriptors.
// also: -DUNSYNCHRONIZED
// expect: * in POSIX_BYTES_READ+STDIO_BYTES_READ 14
// expect: * out POSIX_BYTES_WRITTEN+STDIO_BYTES_WRITTEN 14000
// text: in '12 345\nhello!\n'
// stdin: in
// stdout: out
// size: out 14000
#include <iostream>
#include <string>

int main()
{
#ifdef UNSYNCHRONIZED
    std::ios::sync_with_stdio(false);
#endif
    int first = 0;
    int second = 0;
    std::string line;

    std::cin >> first >> second >> std::ws;
    std::getline(std::cin, line);
    for (int i = 0; i < 1000; i++)
        std::cout << first << ' ' << second << '\n' << line << '\n';
    return std::cin && std::cout ? 0 : 1;
}
