/* A function's name as its author would say it: qualified, and without parameters. */
#ifndef IOTREE_JOBLOG_NAMES_PLAIN_NAME_H
#define IOTREE_JOBLOG_NAMES_PLAIN_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* Takes a symbol of C or Fortran, or one of C++ that has been demangled. It leaves out the result,
 * the parameters, the arguments of templates, and what compilers add to their copies of a function.
 * The name is cut to fit. */
void plain_name(char *plain, size_t room, const char *name);

/* Whether a symbol, as it is stored, names the scope of its function too. */
bool plain_name_is_qualified(const char *symbol);

#endif
