/* A text is first cut down to lower-case words with one space between them, so that few forms are
 * left for strptime. */
#include "cli/jobs/dates.h"

#include "base/affix.h"
#include "base/compiler.h"
#include "config/span.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>

enum { LONGEST_DATE = 80, TM_FIRST_YEAR = 1900, FIRST_YEAR = 1970 };

#define NO_BREAK_SPACE "\xc2\xa0"

enum unit { SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, YEAR };

static const char not_a_date[] =
    "is not a date; try 2025-03-31, 2025-03, '31 March 2025', yesterday or '2 weeks ago'";

static const struct form {
    const char *pattern;
    enum unit unit;
} forms[] = {
    {"%Y-%m-%d", DAY}, {"%Y/%m/%d", DAY},    {"%Y.%m.%d", DAY},    {"%d.%m.%Y", DAY},
    {"%d %b %Y", DAY}, {"%d-%b-%Y", DAY},    {"%b %d %Y", DAY},    {"%Y %b %d", DAY},
    {"%Y-%b-%d", DAY}, {"%a %d %b %Y", DAY}, {"%a %b %d %Y", DAY}, {"%Y-%m", MONTH},
    {"%Y/%m", MONTH},  {"%m/%Y", MONTH},     {"%b %Y", MONTH},     {"%Y %b", MONTH},
    {"%Y", YEAR},
};

/* It is tried only on eight digits, since it would take 202511 for New Year's Day. */
static const struct form compact = {"%Y%m%d", DAY};

/* Which of a pair is meant depends on the country. */
static const struct form either_way[][2] = {{{"%d/%m/%Y", DAY}, {"%m/%d/%Y", DAY}},
                                            {{"%d-%m-%Y", DAY}, {"%m-%d-%Y", DAY}}};

static const struct form clocks[] = {
    {"%I:%M:%S %p", SECOND}, {"%I:%M %p", MINUTE}, {"%H:%M:%S", SECOND}, {"%H:%M", MINUTE}};

static const struct word units[] = {
    {"s", SECOND},      {"sec", SECOND}, {"second", SECOND}, {"min", MINUTE},
    {"minute", MINUTE}, {"h", HOUR},     {"hour", HOUR},     {"d", DAY},
    {"day", DAY},       {"w", WEEK},     {"week", WEEK},     {"mo", MONTH},
    {"month", MONTH},   {"y", YEAR},     {"year", YEAR},     {0},
};

static bool is_ordinal_ending(const char *text)
{
    return (strncasecmp(text, "st", 2) == 0 || strncasecmp(text, "nd", 2) == 0 ||
            strncasecmp(text, "rd", 2) == 0 || strncasecmp(text, "th", 2) == 0) &&
           !isalpha((unsigned char)text[2]);
}

/* False if it is too long. */
static bool simplify(char *plain, struct span text)
{
    size_t length = 0;

    for (size_t i = 0; i < text.length && length < LONGEST_DATE; i++) {
        unsigned char c = (unsigned char)text.start[i];
        bool follows_digit = length > 0 && isdigit((unsigned char)plain[length - 1]);

        if (starts_with(text.start + i, NO_BREAK_SPACE)) {
            c = ' ';
            i++;
        }

        if (follows_digit && is_ordinal_ending(text.start + i))
            i++;
        else if (!isspace(c) && c != ',')
            plain[length++] = (char)tolower(c);
        else if (length > 0 && plain[length - 1] != ' ')
            plain[length++] = ' ';
    }
    plain[length - (length > 0 && plain[length - 1] == ' ')] = '\0';
    return length < LONGEST_DATE;
}

/* Days and longer units are the calendar's, which has some of 23 hours. */
static time_t moved(time_t moment, enum unit unit, int count)
{
    static const time_t seconds[] = {[SECOND] = 1, [MINUTE] = 60, [HOUR] = 3600};
    struct tm local;

    if (unit <= HOUR || !localtime_r(&moment, &local))
        return moment + count * seconds[MIN(unit, HOUR)];

    int day = local.tm_mday;

    local.tm_mday += unit == DAY ? count : unit == WEEK ? 7 * count : 0;
    local.tm_mon += unit == MONTH ? count : unit == YEAR ? 12 * count : 0;
    local.tm_isdst = -1;
    moment = mktime(&local);

    /* A month before 31 March is the last of February. */
    return unit >= MONTH && local.tm_mday != day ? moved(moment, DAY, -local.tm_mday) : moment;
}

/* The day, week, month or year that a moment is in. A week starts on Monday. */
static struct period_of_time period_around(time_t moment, enum unit unit)
{
    struct tm local = {0};

    localtime_r(&moment, &local);
    local.tm_sec = local.tm_min = local.tm_hour = 0;
    local.tm_mday =
        unit >= MONTH ? 1 : local.tm_mday - (unit == WEEK ? (local.tm_wday + 6) % 7 : 0);
    local.tm_mon = unit == YEAR ? 0 : local.tm_mon;
    local.tm_isdst = -1;
    moment = mktime(&local);
    return (struct period_of_time){moment, moved(moment, unit, 1)};
}

static const struct word *unit_named(struct span name)
{
    const struct word *unit = span_find(name, units);

    if (!unit && name.length > 2 && name.start[name.length - 1] == 's')
        unit = span_find((struct span){name.start, name.length - 1}, units);
    return unit;
}

/* "today", "last month" */
static bool read_named(const char *text, time_t now, struct period_of_time *period)
{
    struct span rest = span_of(strcmp(text, "today") == 0       ? "this day"
                               : strcmp(text, "yesterday") == 0 ? "last day"
                                                                : text);
    bool is_last = span_take(&rest, "last");
    const struct word *unit = is_last || span_take(&rest, "this") ? unit_named(rest) : NULL;

    if (!unit || unit->value < DAY)
        return false;

    *period = period_around(moved(now, (enum unit)unit->value, -is_last), (enum unit)unit->value);
    return true;
}

/* "30d", "2 weeks ago", "last 7 days", and Slurm's "now-3days". */
static bool read_relative(const char *text, time_t now, struct period_of_time *period)
{
    struct span rest = span_of(strcmp(text, "now") == 0 ? "0s" : text);
    char *end;

    if (!span_take(&rest, "last"))
        span_take(&rest, "now");
    span_take(&rest, "-");
    if (ends_with(rest.start, " ago"))
        rest.length -= strlen(" ago");

    bool is_one = span_take(&rest, "a ") || span_take(&rest, "an ");
    long count = strtol(rest.start, &end, 10);
    const struct word *unit = unit_named(span_trim(span_after(rest, (size_t)(end - rest.start))));

    if (!unit || (!is_one && !isdigit((unsigned char)*rest.start)) || count > UINT16_MAX)
        return false;

    period->start = moved(now, (enum unit)unit->value, is_one ? -1 : -(int)count);
    period->end = period->start + 1;
    return true;
}

/* The time of day and the zone that may follow a day. Gives what is left. */
static const char *read_clock(const char *text, struct tm *fields, enum unit *unit, bool *has_zone)
{
    for (size_t i = 0; *unit == DAY && *text && strchr(" t", *text) && i < COUNT_OF(clocks); i++) {
        struct tm tried = *fields;
        const char *rest = strptime(text + 1, clocks[i].pattern, &tried);

        if (!rest)
            continue;

        *fields = tried;
        *unit = clocks[i].unit;
        rest += *rest == '.' ? 1 + strspn(rest + 1, "0123456789") : 0;
        rest += *rest == ' ';
        *has_zone = *rest != '\0';
        if (strcmp(rest, "z") == 0 || strcmp(rest, "utc") == 0 || strcmp(rest, "gmt") == 0)
            return "";
        return *has_zone ? strptime(rest, "%z", fields) : rest;
    }
    return text;
}

/* strptime takes "31 February", and "24" for a year. */
static bool read_form(const char *text, struct form form, struct period_of_time *period)
{
    struct tm fields = {.tm_mday = 1};
    const char *rest = strptime(text, form.pattern, &fields);
    bool has_zone = false;

    rest = rest ? read_clock(rest, &fields, &form.unit, &has_zone) : NULL;
    if (!rest || *rest || fields.tm_year + TM_FIRST_YEAR < FIRST_YEAR)
        return false;

    struct tm checked = fields;
    time_t in_utc = timegm(&checked);

    if (checked.tm_mday != fields.tm_mday)
        return false;

    fields.tm_isdst = -1;
    period->start = has_zone ? in_utc - fields.tm_gmtoff : mktime(&fields);
    period->end = moved(period->start, form.unit, 1);
    return true;
}

static bool read_absolute(const char *text, struct period_of_time *period)
{
    char *end;

    if (text[0] == '@' && isdigit((unsigned char)text[1])) {
        period->start = (time_t)MIN(strtoull(text + 1, &end, 10), UINT64_C(1) << 40);
        period->end = period->start + 1;
        return *end == '\0';
    }

    if (strspn(text, "0123456789") == strlen("20250331"))
        return read_form(text, compact, period);

    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (read_form(text, forms[i], period))
            return true;
    return false;
}

const char *date_read(const char *text, time_t now, struct period_of_time *period)
{
    char plain[LONGEST_DATE + 1];

    if (!simplify(plain, span_bare(span_of(text))))
        return not_a_date;
    if (read_absolute(plain, period) || read_named(plain, now, period) ||
        read_relative(plain, now, period))
        return NULL;

    for (size_t i = 0; i < COUNT_OF(either_way); i++) {
        struct period_of_time ways[2];
        bool has_day_first = read_form(plain, either_way[i][0], &ways[0]);
        bool has_month_first = read_form(plain, either_way[i][1], &ways[1]);

        if (has_day_first && has_month_first && ways[0].start != ways[1].start)
            return "could have the day or the month first; write it as YEAR-MONTH-DAY";
        if (has_day_first || has_month_first) {
            *period = ways[!has_day_first];
            return NULL;
        }
    }
    return not_a_date;
}
