#include "config/name_template.h"

#include "test/child.h"

#include <sched.h>
#include <time.h>

static const char *expanded(const char *text)
{
    static struct buffer name;

    name.size = 0;
    name_template_expand(&name, text);
    return buffer_text(&name);
}

TEST(codes_describe_this_process)
{
    char host[256] = "";
    char want[512];

    REQUIRE(gethostname(host, sizeof host) == 0);
    host[strcspn(host, ".")] = '\0';
    snprintf(want, sizeof want, "%s-%d-%u-test_config_name_template-%%p", host, getpid(),
             geteuid());
    CHECK_TEXT(expanded("%h-%p-%i-%e-%%p"), want);
}

static void expand_on_this_cpu_alone(void)
{
    int cpu = sched_getcpu();
    cpu_set_t set;
    char want[32];

    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    EXPECT(sched_setaffinity(0, sizeof set, &set) == 0);
    snprintf(want, sizeof want, "cpu%02d.", cpu);
    EXPECT(strcmp(expanded("cpu%c."), want) == 0);
}

TEST(cpu_is_the_first_allowed)
{
    CHECK_IN_CHILD(expand_on_this_cpu_alone);
}

TEST(user_and_rank_come_from_variables)
{
    clearenv();
    CHECK_TEXT(expanded("%r"), "0");
    CHECK_NUMBER(strtol(expanded("%u"), NULL, 10), geteuid());

    setenv("USER", "../ada", true);
    setenv("PMI_RANK", "12", true);
    name_template_prepare("%u%r");
    clearenv();
    CHECK_TEXT(expanded("%u.%r"), ".._ada.12");
}

TEST(time_is_local)
{
    struct timespec before;
    struct timespec after;
    struct tm local = {0};

    setenv("TZ", "EAST-5:30", true);
    tzset();
    name_template_prepare("%t");

    clock_gettime(CLOCK_REALTIME, &before);
    const char *name = expanded("%t");
    clock_gettime(CLOCK_REALTIME, &after);

    REQUIRE(strlen(name) == 19 && strptime(name, "%Y-%m-%d-%H-%M-%S", &local));
    CU_ASSERT(before.tv_sec <= mktime(&local) && mktime(&local) <= after.tv_sec);
}

TEST(doubled_percent_is_no_code)
{
    CU_ASSERT(name_template_uses("%%%p", 'p'));
    CU_ASSERT(!name_template_uses("%%p%", 'p'));
    CU_ASSERT(name_template_is_valid("%%x"));
    CU_ASSERT(!name_template_is_valid("%%%"));
}
