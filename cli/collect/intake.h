/* Takes datagrams off a collector's sockets and into its registry. One thread does all of it. */
#ifndef IOTREE_CLI_COLLECT_INTAKE_H
#define IOTREE_CLI_COLLECT_INTAKE_H

#include "cli/collect/network.h"
#include "cli/collect/registry.h"
#include "transport/reassembly.h"

enum { MOST_LISTENERS = 16, MOST_SUBNETS = 256, MOST_REASSEMBLY_BYTES = 64 << 20 };

struct intake {
    struct registry *registry;
    struct reassembly *reassembly;
    struct message message;

    int sockets[MOST_LISTENERS];
    size_t socket_count;
    struct subnet allowed[MOST_SUBNETS]; /* none: every source is */
    size_t allowed_count;

    const char *record_path; /* NULL if nothing is recorded */
    int record_fd;
    struct buffer unrecorded;
    bool has_lost_records;
};

/* Reads some of what waits on one of its sockets. */
void intake_receive(struct intake *intake, int fd);

/* A few times a second: ages what is held, and notes what was lost. */
void intake_sweep(struct intake *intake);

/* Opens the record, or opens it anew after it was moved away. It says why if it can't. */
bool intake_open_record(struct intake *intake);

#endif
