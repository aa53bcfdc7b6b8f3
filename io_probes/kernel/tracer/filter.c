#include "io_probes/kernel/tracer/filter.h"

#include "io_probes/calls/mapping.h"
#include "io_probes/calls/system_call.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>

#define STOP SCMP_ACT_TRACE(0)
#define WITHOUT_PASS SCMP_A5(SCMP_CMP_NE, PASS)

/* Only the lower half of such an argument means anything. */
#define WORD_IS(index, value) SCMP_CMP(index, SCMP_CMP_MASKED_EQ, UINT32_MAX, value)

static const int controls[] = {F_DUPFD,  F_DUPFD_CLOEXEC, F_SETFL,     F_GETLK,     F_SETLK,
                               F_SETLKW, F_OFD_GETLK,     F_OFD_SETLK, F_OFD_SETLKW};
static const int advice[] = {MADV_DONTNEED, MADV_REMOVE, ADVICE_TO_PAGE_OUT};

/* These count as nothing, but call.c must know of them. */
static const int others[] = {SYS_execve, SYS_execveat, SYS_unshare,
                             SYS_ptrace, SYS_mount,    SYS_fsopen};

static int stop_for_each(scmp_filter_ctx filter, int number, unsigned index, const int *values,
                         size_t count)
{
    int error = 0;

    for (size_t i = 0; !error && i < count; i++)
        error = seccomp_rule_add(filter, STOP, number, 2, WORD_IS(index, values[i]), WITHOUT_PASS);
    return error;
}

static int stop_for_mapping(scmp_filter_ctx filter)
{
    int error =
        seccomp_rule_add(filter, STOP, SYS_mmap, 1, SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, 0));

    return error ? error
                 : seccomp_rule_add(filter, STOP, SYS_mmap, 1,
                                    SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_FIXED, MAP_FIXED));
}

/* The tracer sees every close, so a new pipe or socket tells it nothing. */
static int add_rules(scmp_filter_ctx filter, int number)
{
    switch (system_call_shape(number)) {
    case SHAPE_UNCOUNTED:
    case SHAPE_MAKES_ONE:
    case SHAPE_MAKES_TWO:
        return 0;
    case SHAPE_MAP:
        return stop_for_mapping(filter);
    case SHAPE_ADVICE:
        return stop_for_each(filter, number, 2, advice, COUNT_OF(advice));
    case SHAPE_CONTROL:
        return stop_for_each(filter, number, 1, controls, COUNT_OF(controls));
    default:
        return seccomp_rule_add(filter, STOP, number, 1, WITHOUT_PASS);
    }
}

/* libseccomp before 2.6 exports only to a descriptor. */
static int export_to(struct tracer_reply *reply, scmp_filter_ctx filter)
{
    int fd = memfd_create("filter", MFD_CLOEXEC);
    int error = fd < 0 ? -errno : seccomp_export_bpf(filter, fd);
    ssize_t size = error ? 0 : pread(fd, reply->filter, sizeof reply->filter, 0);

    close(fd);
    reply->length = (uint16_t)(size / (ssize_t)sizeof *reply->filter);
    if (!error && (size <= 0 || size == sizeof reply->filter))
        error = -E2BIG;
    return error;
}

int filter_make(struct tracer_reply *reply)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int error =
        filter ? seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW) : -ENOMEM;

    for (int number = 0; !error && number < SYSTEM_CALL_NUMBERS; number++)
        error = add_rules(filter, number);
    for (size_t i = 0; !error && i < COUNT_OF(others); i++)
        error = seccomp_rule_add(filter, STOP, others[i], 0);
    if (!error)
        error = seccomp_rule_add(filter, STOP, SYS_clone, 1,
                                 SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_UNTRACED, CLONE_UNTRACED));
    if (!error)
        error = export_to(reply, filter);

    seccomp_release(filter);
    return -error;
}
