/* What the commands of `iotree` share: their entry points, exit statuses and error messages. */
#ifndef IOTREE_CLI_COMMAND_H
#define IOTREE_CLI_COMMAND_H

#include "base/compiler.h"

#include <stdbool.h>

struct buffer;

enum { EXIT_USAGE = 2 };

/* Each gets its own name as argv[0], and gives the exit status. */
int run_command(int argc, char **argv);
int attach_command(int argc, char **argv);
int summary_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int show_command(int argc, char **argv);
int parse_command(int argc, char **argv);
int merge_command(int argc, char **argv);
int recover_command(int argc, char **argv);
int finish_command(int argc, char **argv);
int config_command(int argc, char **argv);
int doctor_command(int argc, char **argv);

/* Becomes the program lib/iotree/NAME, whose argv[0] is NAME too. */
int companion_command(int argc, char **argv);

/* Whether the build was told to do without that program, or without "syscalls". */
bool companion_is_left_out(const char *name);

/* Writes the logs of this user's earlier jobs that died without one, beside the job in `folder`. */
void recover_in_passing(const char *folder, bool quiet);

/* Adds the folder that holds our bin/ and lib/. If it can't be found, it says so. */
bool command_add_prefix(struct buffer *path);

/* Prints "iotree: MESSAGE" on stderr, escaped for the terminal, and gives EXIT_FAILURE. */
int command_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints the same with a pointer to the --help of `command_name`, and exits with EXIT_USAGE. */
_Noreturn void command_refuse(const char *format, ...) PRINTF_LIKE(1, 2);

/* The command whose line is being read; "" before one is chosen. */
extern const char *command_name;

/* The last step of a program. Gives `status`, unless its output could not be written. */
int command_flush(int status);

#endif
