/* The secret that a collector asks of its HTTP clients. It comes from a file, so that no command
 * line has it, and no message quotes it. */
#ifndef IOTREE_CLI_LIVE_TOKEN_H
#define IOTREE_CLI_LIVE_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

enum { LONGEST_TOKEN = 1024 };

/* All zeros is none. */
struct token {
    char text[LONGEST_TOKEN + 1];
};

/* Reads a file's one line, without the white space around it. It says why if it can't. */
bool token_read(struct token *token, const char *path);

/* The time that it takes tells nothing of the token. */
bool token_matches(const struct token *token, const char *offered);

/* Reads a small file, such as a key, as text. It may be a pipe, but none is waited for that has no
 * writer. Gives what is wrong, or NULL. */
const char *secret_read(const char *path, char *text, size_t room);

#endif
