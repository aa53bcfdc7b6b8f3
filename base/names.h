/* The names of errors and signals, which glibc gives only from 2.32 on. Any thread or signal
 * handler may call these. */
#ifndef IOTREE_BASE_NAMES_H
#define IOTREE_BASE_NAMES_H

/* "ENOENT", or NULL for a number that is no error's. */
const char *error_name(int error);

/* The English text of an error number, without strerror's locale lookups. */
const char *error_text(int error);

/* "TERM", or NULL for a real-time signal and a number that is no signal's. */
const char *signal_name(int number);

#endif
