/* Turns one table of counters into a class, its indices and the places of its live cells.
 *
 * A table is a macro of lines X(NAME, part, unit, merge, role, "help"). STATS_DECLARE gives, for
 * each line, NAME (its index in a row) and NAME_AT (the constant that the stats_* updates take).
 */
#ifndef IOTREE_STATS_TABLE_H
#define IOTREE_STATS_TABLE_H

#include "stats/class.h"

/* The role column. stats/schema/roles.h has the roles of I/O counters. */
enum { ROLE_NONE };

/* The part column. TOP4 is the main part, with the wider cell that a top-4 counter needs. */
#define STATS_PART_OF_MAIN STATS_MAIN
#define STATS_PART_OF_READ STATS_READ
#define STATS_PART_OF_WRITE STATS_WRITE
#define STATS_PART_OF_RARE STATS_RARE
#define STATS_PART_OF_TOP4 STATS_MAIN
#define STATS_PART_OF_DERIVED STATS_DERIVED

/* One number counts the cells of all four parts so far, in seven bits each. */
#define STATS_CELLS_OF_MAIN 1
#define STATS_CELLS_OF_READ (1 << 7)
#define STATS_CELLS_OF_WRITE (1 << 14)
#define STATS_CELLS_OF_RARE (1 << 21)
#define STATS_CELLS_OF_TOP4 STATS_TOP4_CELLS
#define STATS_CELLS_OF_DERIVED 0
#define STATS_CELLS_IN(tally, part) (((tally) >> (7 * (part))) & 127)

/* The merge column. */
#define STATS_RULE_SUM .merge = STATS_SUM
#define STATS_RULE_MAX .merge = STATS_MAX
#define STATS_RULE_MIN_NONZERO .merge = STATS_MIN_NONZERO
#define STATS_RULE_FOLLOWS .merge = STATS_FOLLOWS
#define STATS_RULE_ARG_MAX(first, count) .merge = STATS_ARG_MAX, .link = (first), .span = (count)
#define STATS_RULE_ARG_MIN(first, count) .merge = STATS_ARG_MIN, .link = (first), .span = (count)
#define STATS_RULE_TOP4(flag) .merge = STATS_TOP4, .link = (flag)
#define STATS_RULE_TOP4_TUPLES(flag) .merge = STATS_TOP4_TUPLES, .link = (flag)

/* A place packs a counter's index, part and cell. The next line of its part is one step on. */
#define STATS_PLACE(index, part, cell) ((index) << 16 | (part) << 8 | (cell))
#define STATS_PLACE_INDEX(place) ((place) >> 16)
#define STATS_PLACE_PART(place) (((place) >> 8) & 255)
#define STATS_PLACE_CELL(place) ((place)&255)
#define STATS_PLACE_STEP STATS_PLACE(1, 0, 1)

#define STATS_INDEX_LINE(id, where, kind, rule, meaning, text) id,
#define STATS_TALLY_LINE(id, where, kind, rule, meaning, text) \
    id##_TALLY, id##_PAST = id##_TALLY + STATS_CELLS_OF_##where - 1,
#define STATS_PLACE_LINE(id, where, kind, rule, meaning, text) \
    id##_AT =                                                  \
        STATS_PLACE(id, STATS_PART_OF_##where, STATS_CELLS_IN(id##_TALLY, STATS_PART_OF_##where)),
#define STATS_COUNTER_LINE(id, where, kind, rule, meaning, text) \
    {.name = #id,                                                \
     .help = (text),                                             \
     .unit = STATS_##kind,                                       \
     .role = ROLE_##meaning,                                     \
     .part = STATS_PART_OF_##where,                              \
     .cell = STATS_PLACE_CELL(id##_AT),                          \
     STATS_RULE_##rule},

/* In a header: declares `variable`, and TABLE_COUNT, the length of a row. */
#define STATS_DECLARE(variable, TABLE)              \
    enum { TABLE(STATS_INDEX_LINE) TABLE##_COUNT }; \
    enum { TABLE(STATS_TALLY_LINE) TABLE##_CELLS }; \
    enum { TABLE(STATS_PLACE_LINE) };               \
    extern const struct stats_class variable

/* In one source file: defines it. */
#define STATS_DEFINE(variable, TABLE, class_name, class_flags, class_help)                 \
    static const struct stats_counter variable##_counters[] = {TABLE(STATS_COUNTER_LINE)}; \
    const struct stats_class variable = {                                                  \
        .name = (class_name),                                                              \
        .help = (class_help),                                                              \
        .counters = variable##_counters,                                                   \
        .count = TABLE##_COUNT,                                                            \
        .flags = (class_flags),                                                            \
        .part_cells = {STATS_CELLS_IN(TABLE##_CELLS, 0), STATS_CELLS_IN(TABLE##_CELLS, 1), \
                       STATS_CELLS_IN(TABLE##_CELLS, 2), STATS_CELLS_IN(TABLE##_CELLS, 3)}}

#endif
