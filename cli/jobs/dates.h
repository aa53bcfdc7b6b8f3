/* Dates as people type them. */
#ifndef IOTREE_CLI_JOBS_DATES_H
#define IOTREE_CLI_JOBS_DATES_H

#include <time.h>

/* What a date stands for: a year, a month, a day, a minute or a second. */
struct period_of_time {
    time_t start;
    time_t end; /* the first second after it */
};

/* In local time, unless the text has a zone. Gives NULL, or why it can't be taken. */
const char *date_read(const char *text, time_t now, struct period_of_time *period);

#endif
