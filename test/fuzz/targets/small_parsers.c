/* The input's first byte chooses one of the small parsers, and the rest is what that one reads. */
#include "io_probes/kernel/counts.h"
#include "io_probes/kernel/proc.h"
#include "io_probes/lustre/lov.h"
#include "joblog/names/plain_name.h"
#include "test/fuzz/fuzz.h"
#include "transport/dump_order.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* seeds.py has the same order. */
enum parser { PROC, SYMBOL, LAYOUT, DUMP_ORDER, PARSERS };

static void read_proc(const char *text)
{
    uint64_t ledger[LEDGER_COUNTERS_COUNT] = {0};
    struct proc_stat stat;

    INSIST(kernel_parse_io(text, ledger) == ledger[LEDGER_HAS_BYTES]);
    INSIST(!proc_parse_stat(text, &stat) || strlen(stat.name) < strlen(text));
    proc_parse_call(text);
    proc_own_id(text, 1);
    proc_value(text, "\nTgid:", 0);
}

static void read_symbol(const char *text)
{
    char plain[32];

    plain_name(plain, sizeof plain, text);
    INSIST(strlen(plain) <= strlen(text));
    plain_name_is_qualified(text);
}

/* The probes read as many targets as the components claim. */
static void read_layout(const void *bytes, size_t size)
{
    struct buffer components = {0};
    struct buffer targets = {0};
    size_t claimed = 0;

    if (lov_decode(bytes, size, &components, &targets)) {
        BUFFER_EACH (const struct lustre_component, component, &components)
            claimed += (size_t)component->counters[LUSTRE_COMP_STRIPE_COUNT];
        INSIST(claimed == BUFFER_COUNT(int64_t, &targets));
    }
    buffer_free(&components);
    buffer_free(&targets);
}

/* An order is never read through a link, so fuzz_file won't do. It is only loaded: obeying it would
 * write to any file or host that it names. */
static void read_dump_order(const void *bytes, size_t size)
{
    char path[] = P_tmpdir "/iotree-order-XXXXXX";
    int fd = mkstemp(path);
    struct dump_order order = {0};

    INSIST(fd >= 0 && write(fd, bytes, size) == (ssize_t)size);
    close(fd);

    int error = dump_order_load(&order, AT_FDCWD, path);

    unlink(path);
    for (size_t i = 0; !error && i < order.dumper.sink_count; i++)
        INSIST(strlen(order.dumper.sinks[i].destination->name) < size);
    for (size_t i = 0; !error && i < order.dumper.form.filter.count; i++)
        INSIST(strlen(order.dumper.form.filter.items[i]) < size);
    dump_order_free(&order);
}

int fuzz_one(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;

    enum parser parser = bytes[0] % PARSERS;
    char *text = strndup((const char *)bytes + 1, size - 1);

    INSIST(text);
    if (parser == PROC)
        read_proc(text);
    else if (parser == SYMBOL)
        read_symbol(text);
    else if (parser == LAYOUT)
        read_layout(bytes + 1, size - 1);
    else
        read_dump_order(bytes + 1, size - 1);
    free(text);
    return 0;
}
