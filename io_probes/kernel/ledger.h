/* This program's ledger (stats/schema/ledger.h). The probes add the bytes that no record has, so
 * that they raise no alarm, and the kernel's figures are taken as the program ends. Any thread or
 * signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_KERNEL_LEDGER_H
#define IOTREE_IO_PROBES_KERNEL_LEDGER_H

#include "io_probes/files/record.h"
#include "stats/schema/ledger.h"

/* For each new spool, under the node of its program. */
void ledger_start(struct stats_lane *lane, struct stats_node *process);

/* A call moved bytes that the kernel counts and no record does. */
void ledger_add_other(enum direction direction, uint64_t bytes);

/* A call moved bytes that a record or ledger_add_other counts, and the kernel doesn't. */
void ledger_add_unbooked(enum direction direction, uint64_t bytes);

/* `counter` is an index of ledger_class. The second starts no tree. */
void ledger_add(unsigned counter, uint64_t amount);
void ledger_set(unsigned counter, uint64_t value);

/* These note that so much time has just been spent. The first needs the lane held, and each kind of
 * time has one caller at a time. The second is for the main thread, and adds to the total too. */
void ledger_place_time(struct stats_lane *lane, enum placed_time kind, uint64_t ns);
void ledger_add_message_time(uint64_t ns);

/* Enters what we have read and written ourselves since the last time. */
void ledger_add_own_bytes(void);

/* Takes the kernel's figures. */
void ledger_take(void);

#endif
