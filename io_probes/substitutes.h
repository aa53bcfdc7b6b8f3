/* We export the functions of the newest glibc, also where it is older. A program that looks one up
 * by name or by a weak reference, as Java and Rust do, then finds ours, and it has to work. */
#ifndef IOTREE_IO_PROBES_SUBSTITUTES_H
#define IOTREE_IO_PROBES_SUBSTITUTES_H

/* What does the work of a function that came after glibc 2.28; NULL for any other name. It is not
 * counted. Any thread or signal handler may call it. */
void *substitute_for(const char *name);

#endif
