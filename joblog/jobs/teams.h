/* Decides which of the logs that are joined keep their ranks among each other. Those form a team,
 * and the teams' ranks follow one another.
 *
 * The parts of one job are a team, and so are its steps. But one rank can't do two things at once:
 * logs that would share a rank while they overlap in time are parallel workers, and go to different
 * teams. */
#ifndef IOTREE_JOBLOG_JOBS_TEAMS_H
#define IOTREE_JOBLOG_JOBS_TEAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum join_ranks {
    JOIN_BY_JOB,
    JOIN_KEEP,   /* all logs are one team */
    JOIN_APPEND, /* only the parts of a job are */
};

struct team_log {
    const char *path;
    uint64_t key; /* that the parts of one job share, or 0 */
    uint64_t job; /* that its steps share, or 0 */
    uint64_t start_ns;
    uint64_t end_ns;
    int64_t lowest_rank;
    bool is_late; /* it goes on with the ranks of another log */

    struct team_log *leader; /* the first log of its team */
    int64_t ranks;           /* in a leader, in the end, those of the team */
    int64_t first_rank;      /* for the caller */
};

/* Sets each `leader`. `overlapping` gets how many logs share a rank with an earlier one at the same
 * time, which only JOIN_KEEP allows. False when memory runs out. */
bool teams_form(struct team_log *logs, size_t count, enum join_ranks ranks, size_t *overlapping);

#endif
