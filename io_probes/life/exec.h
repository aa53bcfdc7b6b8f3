/* The wrappers that syscall() shares with the exec family. */
#ifndef IOTREE_IO_PROBES_LIFE_EXEC_H
#define IOTREE_IO_PROBES_LIFE_EXEC_H

/* As execve and execveat. */
int exec_path(const char *path, char *const *words, char *const *variables);
int exec_at(int at, const char *path, char *const *words, char *const *variables, int flags);

#endif
