/* The pass: a sixth argument that gets a system call through the tracer's filter without a stop.
 * Few calls have six of their own, and the rest ignore it.
 *
 * It is put into its register just before the call and taken out just after, and only by assembly,
 * so that no copy is left for a call of the program's to carry by chance. It is no address. */
#ifndef IOTREE_BASE_PASS_H
#define IOTREE_BASE_PASS_H

#define PASS 0x6ac3e15b97d04f29

#endif
