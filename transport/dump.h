/* Sends a snapshot of this process's tree to where IOTREE_STATS_DEST says. */
#ifndef IOTREE_TRANSPORT_DUMP_H
#define IOTREE_TRANSPORT_DUMP_H

/* The spool must be ready. A failure gives one line on stderr. */
void dump_to(const char *destination);

#endif
