/* The environment, read directly: some programs, such as bash, bring a getenv of their own. */
#ifndef IOTREE_CONFIG_VARIABLES_H
#define IOTREE_CONFIG_VARIABLES_H

/* NAME=VALUE entries, up to a NULL. There are none in a set-user-id program. */
char *const *variables_all(void);

/* "" if it isn't set. */
const char *variable_value(const char *name);
const char *variable_among(char *const *variables, const char *name);

#endif
