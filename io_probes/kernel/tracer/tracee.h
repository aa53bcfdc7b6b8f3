/* The tracer counts the system calls of a job from outside, with ptrace. It is a process of its
 * own, and lives until the last of the job's has ended.
 *
 * A seccomp filter (filter.c) stops a thread at each file call, news.c learns of the stops, and
 * main.c hands them out. call.c leaves a call to the probes if it is theirs (probes.c), and else
 * stops it again at its end, times it (timing.c) and has it counted by the probes' own code. That
 * code thinks that it is inside one process: counting.c gives it the right one's variables and
 * spool, and subject.c answers its questions.
 *
 * This file keeps track of the job's processes and threads. The tracer has one thread. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_TRACEE_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_TRACEE_H

#include "io_probes/calls/system_call.h"
#include "io_probes/kernel/proc.h"
#include "io_probes/kernel/tracer/pact.h"
#include "io_probes/kernel/tracer/timing.h"
#include "stats/schema/tracer.h"

#include <limits.h>

/* What is known of a program's probes. A forked child has them too. */
struct probes {
    uintptr_t address; /* of their pact; 0 if there are none */
    struct pact pact;
    bool has_spool;
    bool has_opened;      /* they may have, since their positions were last made stale */
    bool were_in_the_way; /* so the tracer has forgotten descriptors that it saw opened */
};

/* A process, and the program that it runs. */
struct tracee {
    pid_t pid;
    unsigned threads; /* that haven't begun to end */
    bool is_counted;
    bool is_on_trial;        /* it is the command, before its exec */
    bool borrows_memory;     /* its parent's, as after vfork */
    bool shares_descriptors; /* with another process */

    struct runtime_other identity;
    uint64_t start_unix_ns;
    char program[NAME_MAX + 1];
    char *first_directory; /* or NULL */
    size_t root_length;    /* of the path that it has made its root; 0 if it has the usual one */
    struct probes probes;
    struct buffer mirrors; /* for memory.c */

    /* For counting.c. `figures` is a row of tracer_class, which `cells` has a copy of. */
    struct buffer variables;
    struct stats_lane *lane;
    struct buffer kept_pages;
    uint64_t figures[TRACER_COUNTERS_COUNT];
    uint64_t *cells;
    uint64_t spools; /* that have been closed */
};

struct traced_thread {
    pid_t tid;
    struct tracee *process;
    bool is_ending;
    bool is_within_mpi;

    bool is_in_call; /* it will stop again at the end of `call` */
    uint64_t began_ticks;
    uint64_t spools; /* its process's, as that began */
    struct system_call call;
    struct call_timer timer;

    /* For signals.c. */
    bool is_restarted;
    unsigned long long timeout;
    uint64_t deadline_ns;
};

/* For /proc, which has the thread's own descriptors and directories under its id. */
static inline struct proc_id thread_proc_id(const struct traced_thread *thread)
{
    return (struct proc_id){thread->tid, 0};
}

/* The thread of this id. A new one is entered, and so is its process. Either `maker` is the stopped
 * thread that has just made it, or it is stopped itself. NULL if it is gone, or without memory. */
struct traced_thread *thread_find(pid_t tid, struct traced_thread *maker);

size_t threads_count(void);

/* The thread has called exec, and has its process's id since. */
void thread_began_program(struct traced_thread *thread, pid_t former_tid);

/* Just before a thread's end, and after it. `status` is as waitpid gives it. */
void thread_is_ending(struct traced_thread *thread, int status);
void thread_has_ended(pid_t tid, int status);

/* Finds out whether its process has another root than we. */
void thread_note_root(struct traced_thread *thread);

#endif
