/* A program that reads logs, iotree's or Darshan's: it prints the bytes of each row at the POSIX
 * layer, and then the summary's document.
 *
 *     cc log-bytes.c -o log-bytes -liotree-reader
 *     ./log-bytes job.darshan
 *
 * It is C99, and C++ too.
 */
#include <inttypes.h>
#include <iotree/reader.h>
#include <stdio.h>

static int print_row(const iotree_row_t *row, void *out)
{
    int64_t bytes_read;
    int64_t bytes_written;

    /* Rows of other layers don't have these counters. */
    if (iotree_row_integer(row, "POSIX_BYTES_READ", &bytes_read) == IOTREE_OK &&
        iotree_row_integer(row, "POSIX_BYTES_WRITTEN", &bytes_written) == IOTREE_OK)
        fprintf((FILE *)out, "rank %" PRId64 " read %" PRId64 " and wrote %" PRId64 " in %s\n",
                row->rank, bytes_read, bytes_written, row->path);
    return 0;
}

int main(int argc, char **argv)
{
    iotree_log_t *log;
    const char *summary;

    if (argc != 2) {
        fputs("usage: log-bytes LOG\n", stderr);
        return 2;
    }

    int is_read = iotree_log_open(&log, argv[1]) == IOTREE_OK &&
                  iotree_log_walk(log, print_row, stdout) == IOTREE_OK &&
                  iotree_log_summary(log, &summary) == IOTREE_OK;

    if (is_read)
        puts(summary);
    else
        fprintf(stderr, "log-bytes: %s\n", iotree_log_error(log));

    fputs(iotree_log_warnings(log), stderr);
    iotree_log_close(log);
    return is_read ? 0 : 1;
}
