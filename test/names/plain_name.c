#include "joblog/names/plain_name.h"

#include "base/compiler.h"
#include "test/unit.h"

#include <string.h>

static void check(const char *name, const char *wanted)
{
    char plain[64];

    plain_name(plain, sizeof plain, name);
    CHECK_TEXT(plain, wanted);
}

TEST(a_name_keeps_its_scopes_and_loses_its_types)
{
    check("write_table(bool)", "write_table");
    check("grid::Writer::flush(int, char const*) const", "grid::Writer::flush");
    check("std::vector<int, std::allocator<int> > load<int>(std::string const&)", "load");
    check("unsigned long Store<Row<3> >::put<char>(char (*)(int))", "Store::put");
    check("(anonymous namespace)::save[abi:cxx11](int)", "save");
    check("Writer::~Writer()", "Writer::~Writer");
}

TEST(operators_and_lambdas_keep_their_names)
{
    check("Log::operator<<(int)", "Log::operator<<");
    check("Log& operator<< <int>(Log&, int)", "operator<<");
    check("Log::operator bool() const", "Log::operator bool");
    check("main::{lambda(int)#1}::operator()(int) const", "main::lambda::operator()");
    check("run(int)::{lambda()#2}::operator()() const", "run::lambda::operator()");
    check("operators::cooperator(int)", "operators::cooperator");
}

TEST(a_compilers_copy_has_the_name_of_its_original)
{
    check("write_rows.constprop.0", "write_rows");
    check("save(int) [clone .cold]", "save");
    check("memcpy@@GLIBC_2.14", "memcpy");
    check("__output_MOD_write_grid", "output::write_grid");
}

TEST(any_text_gives_a_name_that_fits)
{
    static const char letters[] = "ab:<>(){}[] .-operator";

    for (unsigned round = 0; round < 100000; round++) {
        char name[24] = "";
        char plain[8];

        for (size_t i = random_below(sizeof name); i-- > 0;)
            name[i] = letters[random_below(strlen(letters))];
        plain_name(plain, sizeof plain, name);
        REQUIRE(strlen(plain) < sizeof plain);
    }
}
