/* File names with codes: %h host, %p process id, %c first allowed CPU, %t local time, %u user,
 * %i effective user id, %e program, %r MPI rank, %% a percent sign. */
#ifndef IOTREE_CONFIG_NAME_TEMPLATE_H
#define IOTREE_CONFIG_NAME_TEMPLATE_H

#include "base/buffer.h"

/* Whether every percent sign starts a code. */
bool name_template_is_valid(const char *text);

bool name_template_uses(const char *text, char code);

/* Learns the time zone, user and rank, if the template needs them. This alone may call malloc and
 * take libc's locks, and it must not race with an expansion. Until it has run, %t is in UTC, and
 * %u and %r read the environment each time. */
void name_template_prepare(const char *text);

/* Appends the name. Any thread or signal handler may call it; it keeps no descriptor. */
void name_template_expand(struct buffer *out, const char *text);

#endif
