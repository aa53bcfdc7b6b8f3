/* The user's list of tokens. Score-P hands them over one at a time and wants each one's metrics at
 * once, but a later token may negate an earlier one, so the list is read from its variable. */
#ifndef IOTREE_CONTRIB_SCOREP_TOKENS_H
#define IOTREE_CONTRIB_SCOREP_TOKENS_H

#include "config/dumps.h"

#define TOKENS_VARIABLE "SCOREP_METRIC_IOTREE_SCOREP"

/* Fills an empty list, which the caller frees; false, and still empty, without memory. */
bool tokens_read(struct text_list *tokens);
void tokens_free(struct text_list *tokens);

bool token_is_negation(const char *token);

/* Whether it is class.counter, with no wildcard. */
bool token_is_full_name(const char *token);

#endif
