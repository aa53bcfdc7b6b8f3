/* File names with codes: %h host, %p process id, %c first allowed CPU, %t local time, %u user,
 * %e program, %r MPI rank, %% a percent sign. */
#ifndef IOTREE_CONFIG_NAME_TEMPLATE_H
#define IOTREE_CONFIG_NAME_TEMPLATE_H

#include "bytes/buffer.h"

bool name_template_uses(const char *text, char code);

/* Learns the time zone, if the template needs it. This alone may call malloc and take libc's locks;
 * until it has run, %t is in UTC. */
void name_template_prepare(const char *text);

/* Appends the name. Any thread or signal handler may call it; it keeps no descriptor. */
void name_template_expand(struct buffer *out, const char *text);

#endif
