/* What the kernel counts of a process, for the probes and the observer alike. Any thread or signal
 * handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_KERNEL_COUNTS_H
#define IOTREE_IO_PROBES_KERNEL_COUNTS_H

#include "stats/schema/ledger.h"

#include <sys/resource.h>

enum { KERNEL_IO_ROOM = 256 };

/* Sets the four counts of bytes in a row of ledger_class, from the text of /proc/PID/io. False if
 * it is no such text. */
bool kernel_parse_io(const char *text, uint64_t *ledger);

/* Adds the faults and the processor time to such a row. */
void kernel_add_usage(const struct rusage *usage, uint64_t *ledger);

/* The bytes of a range of whole pages that are present, by a descriptor of /proc/PID/pagemap; -1 if
 * that can't be read. The second never uses PAGEMAP_SCAN, which came with Linux 6.7, and so takes a
 * few nanoseconds even for a page that is absent. */
int64_t kernel_present_bytes(int pagemap, uint64_t start, uint64_t end);
int64_t kernel_present_bytes_by_reading(int pagemap, uint64_t start, uint64_t end);

/* Where the part of a mapping that its file reaches into ends. Databases map far more than that. A
 * short range is left as it is, and so is one whose file can't be found. */
uint64_t kernel_end_within_file(const char *path, uint64_t start, uint64_t end);

#endif
