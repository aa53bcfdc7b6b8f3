/* One line on stderr from inside the profiled process. Any thread or signal handler may warn. */
#ifndef IOTREE_BASE_WARN_H
#define IOTREE_BASE_WARN_H

/* Writes "iotree: ", the given strings, escaped, and a newline. */
#define WARN(...) warn_pieces((const char *const[]){__VA_ARGS__, 0})

void warn_pieces(const char *const *pieces);

#endif
