#include "config/name_template.h"

#include "base/clock.h"
#include "base/syscall.h"
#include "config/variables.h"

#include <errno.h>
#include <sys/utsname.h>
#include <time.h>

enum { SECONDS_PER_DAY = 86400, MOST_CPUS = 8192 };

static long seconds_east_of_utc;
static char known_user[256];
static struct launcher_place known_place;

/* A value never adds a folder to the name. */
static void add_component(struct buffer *out, const char *text)
{
    for (; *text; text++)
        buffer_add_char(out, (char)(*text == '/' ? '_' : *text));
}

static void add_host(struct buffer *out)
{
    struct utsname system = {0};

    SYSCALL(uname, &system);
    system.nodename[strcspn(system.nodename, ".")] = '\0';
    add_component(out, system.nodename);
}

static void add_cpu(struct buffer *out)
{
    /* The mask is large for a handler's stack, so it borrows the room after the name. */
    unsigned char *mask = (unsigned char *)buffer_reserve(out, MOST_CPUS / 8);
    long size = mask ? SYSCALL(sched_getaffinity, SYSCALL(getpid), MOST_CPUS / 8, mask) : 0;
    long cpu = 0;

    while (cpu < 8 * size && !(mask[cpu / 8] >> cpu % 8 & 1))
        cpu++;
    buffer_add_padded(out, (uint64_t)cpu, 2);
}

static unsigned days_in_month(unsigned year, unsigned month)
{
    static const unsigned char days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

    return days[month] + (unsigned)(month == 1 && leap);
}

static void add_time(struct buffer *out)
{
    int64_t local = (int64_t)(clock_unix_ns() / NS_PER_SECOND) + seconds_east_of_utc;
    uint64_t now = local > 0 ? (uint64_t)local : 0;
    uint64_t day = now / SECONDS_PER_DAY;
    unsigned months = 1970 * 12;

    for (; day >= days_in_month(months / 12, months % 12); months++)
        day -= days_in_month(months / 12, months % 12);

    const uint64_t parts[] = {months % 12 + 1, day + 1, now / 3600 % 24, now / 60 % 60, now % 60};

    buffer_add_unsigned(out, months / 12);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_char(out, '-');
        buffer_add_padded(out, parts[i], 2);
    }
}

/* Not from the user database, whose look-ups load libraries and open sockets. */
static const char *user_name(void)
{
    const char *name = variable_value("LOGNAME");

    return *name ? name : variable_value("USER");
}

static void add_user(struct buffer *out)
{
    const char *name = *known_user ? known_user : user_name();

    if (*name)
        add_component(out, name);
    else
        buffer_add_signed(out, SYSCALL(geteuid));
}

static bool is_code(char letter)
{
    return letter && strchr("hpctuier%", letter);
}

static void add_code(struct buffer *out, char letter)
{
    if (letter == 'h')
        add_host(out);
    else if (letter == 'p')
        buffer_add_signed(out, SYSCALL(getpid));
    else if (letter == 'c')
        add_cpu(out);
    else if (letter == 't')
        add_time(out);
    else if (letter == 'u')
        add_user(out);
    else if (letter == 'i')
        buffer_add_signed(out, SYSCALL(geteuid));
    else if (letter == 'e')
        add_component(out, program_invocation_short_name);
    else if (letter == 'r')
        buffer_add_unsigned(out, known_place.launched ? known_place.rank : launcher_place().rank);
    else
        buffer_add_char(out, '%');
}

bool name_template_is_valid(const char *text)
{
    for (; (text = strchr(text, '%')); text += 2)
        if (!is_code(text[1]))
            return false;
    return true;
}

bool name_template_uses(const char *text, char code)
{
    for (; (text = strchr(text, '%')) && text[1]; text += 2)
        if (text[1] == code)
            return true;
    return false;
}

static void learn_time_zone(void)
{
    int error = errno;
    time_t now = (time_t)(clock_unix_ns() / NS_PER_SECOND);
    struct tm local;

    if (localtime_r(&now, &local))
        seconds_east_of_utc = local.tm_gmtoff;
    errno = error;
}

static void learn_user(void)
{
    const char *name = user_name();
    size_t length = strnlen(name, sizeof known_user - 1);

    memcpy(known_user, name, length);
    known_user[length] = '\0';
}

void name_template_prepare(const char *text)
{
    if (name_template_uses(text, 't'))
        learn_time_zone();
    if (name_template_uses(text, 'u'))
        learn_user();
    if (name_template_uses(text, 'r'))
        known_place = launcher_place();
}

void name_template_expand(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '%' && is_code(text[1]))
            add_code(out, *++text);
        else
            buffer_add_char(out, *text);
    }
}
