/* Standing in for a function of which glibc has several versions that behave differently. We export
 * each, and each goes on to the next definition of its own version. A version that a later glibc
 * adds is not ours, so its callers go straight there.
 *
 * The lists come from glibc's abilist files. versions.map names every version that is used here.
 */
#ifndef IOTREE_IO_PROBES_VERSIONS_H
#define IOTREE_IO_PROBES_VERSIONS_H

#include "io_probes/interpose.h"

/* X(number, marks, version, ...), where two marks make the default. */
/* clang-format off */
#if defined(__x86_64__)
#define SPAWN_VERSIONS(X, ...) \
    X(1, "@", "GLIBC_2.2.5", __VA_ARGS__) X(2, "@@", "GLIBC_2.15", __VA_ARGS__)
#define REALPATH_VERSIONS(X, ...) \
    X(1, "@", "GLIBC_2.2.5", __VA_ARGS__) X(2, "@@", "GLIBC_2.3", __VA_ARGS__)
#define NFTW_VERSIONS(X, ...) \
    X(1, "@", "GLIBC_2.2.5", __VA_ARGS__) X(2, "@@", "GLIBC_2.3.3", __VA_ARGS__)
#define QUICK_EXIT_VERSIONS(X, ...) \
    X(1, "@", "GLIBC_2.10", __VA_ARGS__) X(2, "@@", "GLIBC_2.24", __VA_ARGS__)
#define LIO_LISTIO_VERSIONS(X, ...) \
    X(1, "@", "GLIBC_2.2.5", __VA_ARGS__) X(2, "@", "GLIBC_2.4", __VA_ARGS__) \
    X(3, "@@", "GLIBC_2.34", __VA_ARGS__)
#elif defined(__aarch64__)
#define SPAWN_VERSIONS(X, ...) X(1, "@@", "GLIBC_2.17", __VA_ARGS__)
#define REALPATH_VERSIONS SPAWN_VERSIONS
#define NFTW_VERSIONS SPAWN_VERSIONS
#define QUICK_EXIT_VERSIONS(X, ...) \
    X(1, "@", "GLIBC_2.17", __VA_ARGS__) X(2, "@@", "GLIBC_2.24", __VA_ARGS__)
#define LIO_LISTIO_VERSIONS(X, ...) \
    X(1, "@", "GLIBC_2.17", __VA_ARGS__) X(2, "@@", "GLIBC_2.34", __VA_ARGS__)
#endif
/* clang-format on */

/* Exports interposed_`function` as `symbol`, which is NAME@VERSION or NAME@@VERSION. */
#define EXPORT_VERSION(type, function, symbol, parameters) \
    EXPORTED type interposed_##function parameters;        \
    __asm__(".symver interposed_" #function ", " symbol);  \
    type interposed_##function parameters

/* A function that returns nothing is given a result that nobody reads. */
#define VERSION_ENTRY(number, marks, version, type, name, parameters, arguments)    \
    EXPORT_VERSION(type, name##_##number, #name marks version, parameters)          \
    {                                                                               \
        static void *cache;                                                         \
                                                                                    \
        return counted_##name(real_next(&cache, #name, version), UNWRAP arguments); \
    }

/* The body that follows gets the parameters and `next`, the function to call. */
#define INTERPOSE_VERSIONS(versions, type, name, parameters, arguments)   \
    typedef type name##_function parameters;                              \
    static type counted_##name(name##_function *next, UNWRAP parameters); \
    versions(VERSION_ENTRY, type, name, parameters,                       \
             arguments) static type counted_##name(name##_function *next, UNWRAP parameters)

#endif
