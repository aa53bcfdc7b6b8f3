/* The one record that stands for many in `darshan-parser --total`. */
#ifndef IOTREE_JOBLOG_DARSHAN_SUMMARY_RECORD_H
#define IOTREE_JOBLOG_DARSHAN_SUMMARY_RECORD_H

#include "joblog/darshan/ranks.h"
#include "joblog/darshan/record.h"

enum { SUMMARY_RULES = 9 };

struct summary_record {
    struct record total;
    struct rank_columns columns;
    bool has_records;

    /* For each rule, the columns that follow it. */
    uint8_t counts[SUMMARY_RULES];
    uint8_t ruled[SUMMARY_RULES][LAYER_MOST_COUNTERS];
};

/* The module has rank counters. */
void summary_record_start(struct summary_record *summary, const struct module *module);
void summary_record_add(struct summary_record *summary, const struct record *record);

/* Damaged logs hold any numbers, so sums wrap. */
static inline int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

#endif
