/* For `iotree run --ucx`: points UCX at a socket on loopback, takes its datagrams on a thread while
 * the program runs, and leaves the counters in the job's folder (joblog/jobs/ucx_counters.h). */
#ifndef IOTREE_CLI_RUN_UCX_RECEIVER_H
#define IOTREE_CLI_RUN_UCX_RECEIVER_H

#include <stdbool.h>

/* Sets UCX's variables in this process, for the program to inherit. Gives NULL, after a line on
 * stderr, if the user has a destination of their own or there can be no socket. The others take
 * that NULL and do nothing. Of a launcher's ranks only the first `is_spokesman`, and says what all
 * would say alike. */
struct ucx_receiver *ucx_receiver_open(bool is_spokesman);

/* -1 for NULL. */
int ucx_receiver_descriptor(const struct ucx_receiver *receiver);

/* Once the program has started. Every signal must be blocked. */
void ucx_receiver_start(struct ucx_receiver *receiver);

/* Once the program has ended: stores what came, says on stderr what is missing, and frees the
 * receiver. With a NULL folder it only frees it. */
void ucx_receiver_close(struct ucx_receiver *receiver, const char *folder);

#endif
