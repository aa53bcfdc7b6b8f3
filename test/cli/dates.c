#include "cli/jobs/dates.h"

#include "test/unit.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Monday 31 March 2025, 14:30 in a zone whose summer time began the day before. */
static const time_t now = 1743424200;

/* "START .. END", or the problem. */
static const char *read_as(const char *text)
{
    static char shown[64];
    struct period_of_time period;

    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();

    const char *problem = date_read(text, now, &period);
    if (problem)
        return problem;

    size_t length = strftime(shown, sizeof shown, "%F %T .. ", localtime(&period.start));

    strftime(shown + length, sizeof shown - length, "%F %T", localtime(&period.end));
    return shown;
}

static void check_all(const char *want, const char *const *texts)
{
    for (; *texts; texts++) {
        bool is_right = strstr(read_as(*texts), want) != NULL;

        if (!is_right)
            fprintf(stderr, "'%s' gives %s, not %s\n", *texts, read_as(*texts), want);
        CU_ASSERT(is_right);
    }
}

#define ALL_GIVE(want, ...) check_all(want, (const char *const[]){__VA_ARGS__, NULL})

TEST(a_day_is_the_same_however_it_is_typed)
{
    ALL_GIVE("2024-03-05 00:00:00 .. 2024-03-06 00:00:00", "2024-03-05", "2024-3-5", "2024/3/5",
             "20240305", " 2024-03-05\r\n", "'2024-03-05'", "5.3.2024", "05.03.2024",
             "5 March 2024", "5th march 2024", "March 5, 2024", "MAR 5TH 2024", "5-Mar-2024",
             "Tue, 5 Mar 2024", "2024-03-05\xc2\xa0");
    ALL_GIVE("2024-03-25 00:00:00 .. 2024-03-26 00:00:00", "25/3/2024", "3/25/2024", "25-03-2024");
    ALL_GIVE("2024-04-04 00:00:00", "4/4/2024");
    ALL_GIVE("2024-08-01 00:00:00 .. 2024-08-02", "1st August 2024");
}

TEST(a_month_or_a_year_stands_for_all_of_it)
{
    ALL_GIVE("2024-02-01 00:00:00 .. 2024-03-01 00:00:00", "2024-02", "2024/2", "Feb 2024",
             "february 2024", "02/2024");
    ALL_GIVE("2024-01-01 00:00:00 .. 2025-01-01 00:00:00", "2024", "last year");
}

TEST(a_time_and_a_zone_may_follow)
{
    ALL_GIVE("2024-03-05 14:00:00 .. 2024-03-05 14:01:00", "2024-03-05 14:00", "2024-03-05T14:00",
             "5 Mar 2024 2:00 pm", "2024-03-05T13:00Z", "2024-03-05 08:00 -05:00");
    ALL_GIVE("2024-03-05 14:00:07 .. 2024-03-05 14:00:08", "2024-03-05T14:00:07",
             "2024-03-05T13:00:07.25Z", "2024-03-05 13:00:07 UTC", "@1709643607");
}

TEST(words_count_from_now_by_the_calendar)
{
    ALL_GIVE("2025-03-31 00:00:00 .. 2025-04-01 00:00:00", "today", "Today");
    ALL_GIVE("2025-03-30 00:00:00 .. 2025-03-31 00:00:00", "yesterday");
    ALL_GIVE("2025-03-24 00:00:00 .. 2025-03-31 00:00:00", "last week");
    ALL_GIVE("2025-02-01 00:00:00 .. 2025-03-01 00:00:00", "last month");
    ALL_GIVE("2025-03-01 00:00:00 .. 2025-04-01 00:00:00", "this month");
    ALL_GIVE("2025-03-17 14:30:00 ..", "2 weeks ago", "14d", "14 days", "2w", "now-14days",
             "last 2 weeks", "-14d");
    ALL_GIVE("2025-02-28 14:30:00 ..", "1 month ago", "a month ago");
    ALL_GIVE("2025-03-31 13:30:00 ..", "1h", "60 minutes ago", "an hour ago");
}

TEST(what_could_be_two_dates_is_refused)
{
    ALL_GIVE("the day or the month first", "3/5/2024", "05-03-2024");
}

TEST(what_is_no_date_is_refused)
{
    ALL_GIVE("is not a date", "", "soon", "2024-02-30", "2023-02-29", "2024-13", "24-03-05",
             "3/5/24", "202411", "5", "3m", "2024-03-05 25:00", "2024-03-05 14:00 mars", "last",
             "ago", " ago", "last ago", "@", "@1x", "99999999999999999999 days", "2024-03-05x");
}
