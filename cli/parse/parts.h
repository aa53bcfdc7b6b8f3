/* What the parts of `iotree parse` share. Each part drains `text` to stdout as it fills, and leaves
 * a failure in the reader. */
#ifndef IOTREE_CLI_PARSE_PARTS_H
#define IOTREE_CLI_PARSE_PARTS_H

#include "joblog/darshan/accumulator.h"
#include "joblog/darshan/reader.h"
#include "joblog/read/mounts.h"

enum parse_part {
    PARSE_BASE = 1,
    PARSE_TOTAL = 2,
    PARSE_FILE = 4,
    PARSE_PERF = 8,
    PARSE_DXT = 16,
    PARSE_CSV = 32,
    PARSE_TRACE_EVENTS = 64,
    PARSE_SUMS = PARSE_TOTAL | PARSE_FILE | PARSE_PERF
};

struct parsing {
    const char *path;
    unsigned parts;
    bool show_incomplete;

    struct log_reader log;
    struct mounts mounts;
    struct buffer text;
};

/* Where a record's file is, as unescaped text that lasts as long as this and the reader. */
struct record_place {
    const char *name;
    const char *mount;
    const char *type;
    char object[48];
    char container[80];
};

/* A damaged trailer is no failure here, so that the rows can be printed before it is reported. */
void parse_read_mounts(struct parsing *parsing);

void parse_find_place(const struct log_reader *log, const struct mounts *mounts,
                      const struct record *record, struct record_place *place);

/* One column's value, as rows and tables show it. */
void parse_print_value(struct buffer *text, const struct record *record, uint32_t column);

/* The comments that open the output. */
void parse_print_job(struct buffer *text, const struct log_reader *log);

/* The blocks of --total, --file and --perf, which follow a module's rows. */
void parse_print_sums(struct parsing *parsing, const struct accumulator *accumulator);

/* The records of a DXT module that can be decoded, as darshan-dxt-parser prints them. */
void parse_print_trace(struct parsing *parsing, unsigned id);

/* The phases and both DXT modules, as one JSON object in the trace event format. */
void parse_print_trace_events(struct parsing *parsing);

/* One table of the records of all modules that have columns. It reads the names itself. */
void parse_print_csv(struct parsing *parsing);

/* As comments, the counters that only the trailer holds: those of files, and a program's own. */
void parse_print_extras(struct parsing *parsing);

/* The text that the rows of one record, or of one module, have in common. */
struct rows {
    struct parsing *parsing;
    struct buffer before; /* module, rank and id */
    struct buffer after;  /* name, mount point and type */
    size_t name_lengths[LAYER_MOST_COUNTERS];
};

/* The first prints what the module's counters mean; the last frees the rows. */
void rows_start(struct rows *rows, struct parsing *parsing, const struct module *module);
void rows_print(struct rows *rows, const struct record *record);
void rows_end(struct rows *rows);

#endif
