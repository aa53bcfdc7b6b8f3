#include "cli/run/tending.h"

#include "base/clock.h"
#include "base/syscall.h"
#include "base/warn.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* A shorter job is spared the work. */
#define PAUSE_NS (50 * NS_PER_MS)

struct warning {
    char text[PATH_MAX];
};

static int by_time(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void say_warnings(const char *folder, const struct buffer *names)
{
    struct buffer warnings = {0};
    struct buffer path = {0};

    EACH_STRING (name, names) {
        if (!starts_with(name, WARNING_PREFIX))
            continue;

        struct warning warning = {0};

        path.size = 0;
        if (SYSCALL(readlinkat, AT_FDCWD, BUFFER_JOIN(&path, folder, "/", name), warning.text,
                    sizeof warning.text - 1) > WARNING_TIME_DIGITS)
            buffer_add(&warnings, &warning, sizeof warning);
    }

    BUFFER_SORT(struct warning, &warnings, by_time);
    BUFFER_EACH (struct warning, warning, &warnings) {
        char *line = warning->text + WARNING_TIME_DIGITS;
        size_t length = strlen(line);

        line[length] = '\n';
        file_write_all(STDERR_FILENO, line, length + 1);
    }
    buffer_free(&warnings);
    buffer_free(&path);
}

/* A process may have been given triggers that we weren't. */
static void look(struct tending *tending)
{
    struct buffer news = {0};

    keeper_look(&tending->keeper, &news);
    say_warnings(tending->keeper.path, &news);
    EACH_STRING (name, &news)
        if (ends_with(name, DUMP_ORDER_SUFFIX))
            dump_server_start(&tending->server);
    buffer_free(&news);
}

static void pack(struct tending *tending, uint64_t now)
{
    tending->packing_ns = now + (uint64_t)(packer_round(&tending->packer) * NS_PER_SECOND);
    EACH_STRING (name, &tending->packer.packed)
        keeper_let_go(&tending->keeper, name);
}

void tending_prepare(struct tending *tending, const char *folder, struct manifest_head *manifest,
                     const struct settings *settings)
{
    *tending = (struct tending){.keeper = {.path = folder, .manifest = manifest},
                                .packer = {.path = folder},
                                .server = {.folder = folder, .triggers = &settings->stats_trigger}};
    if (settings->ucx)
        tending->ucx = ucx_receiver_open(manifest->rank == 0);
    look(tending);
}

void tending_start(struct tending *tending)
{
    /* Each live spool takes a descriptor, or two. */
    file_raise_descriptor_limit();

    /* The server and a program may have the same thing to say. */
    warn_route.folder = tending->keeper.path;
    if (triggers_fire_before_exit(tending->server.triggers))
        dump_server_start(&tending->server);
    ucx_receiver_start(tending->ucx);

    tending->look_ns = tending->packing_ns = clock_steady_ns() + PAUSE_NS;
}

uint64_t tending_round(struct tending *tending)
{
    uint64_t now = clock_steady_ns();

    if (now >= tending->packing_ns)
        pack(tending, now);
    if (now >= tending->look_ns) {
        look(tending);
        tending->look_ns = now + PAUSE_NS;
    }
    return MIN(tending->look_ns, tending->packing_ns);
}

void tending_finish(struct tending *tending)
{
    dump_server_stop(&tending->server);
    look(tending);
    warn_route.folder = NULL;
    packer_free(&tending->packer);
    keeper_finish(&tending->keeper);
    ucx_receiver_close(tending->ucx, tending->keeper.path);
}
