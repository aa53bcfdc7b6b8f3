/* Tells code from data, and some kinds of programs apart, by names alone. It calls no malloc. */
#ifndef IOTREE_CONFIG_CODE_PATHS_H
#define IOTREE_CONFIG_CODE_PATHS_H

#include <stdbool.h>

/* Whether a file is named as a shared library is. */
bool path_is_library(const char *path);

/* Whether it is a library, a module or a compiled one, or the folder that holds those of Python. */
bool path_is_module(const char *path);

/* Whether it is, or lies in, a folder of a language's installed packages, wherever that is. */
bool path_is_in_environment(const char *path);

/* Whether it is code that came with the system or with an environment. */
bool path_is_installed(const char *path);

/* This and the next take a program's base name. */
bool program_is_shell(const char *program);

/* Whether it is a tool that copies, searches or packs any file. */
bool program_takes_code_as_data(const char *program);

#endif
