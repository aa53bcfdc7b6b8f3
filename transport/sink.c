#include "transport/sink.h"

#include "base/affix.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/names.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "config/name_template.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define NULL_DEVICE makedev(1, 3)

/* Which of the processes that were given one name for their dumps may use that file. */
enum owner { NOBODY, THIS_PROCESS, ANOTHER };

int sink_stream(const struct dump_sink *sink)
{
    enum sink kind = sink->destination->sink;

    return kind == SINK_STDOUT ? STDOUT_FILENO : kind == SINK_STDERR ? STDERR_FILENO : -1;
}

const char *sink_descriptor_in(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    static const char *const streams[][2] = {
        {"/dev/stdin", "0"}, {"/dev/stdout", "1"}, {"/dev/stderr", "2"}};

    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (starts_with(path, folders[i]))
            return path + strlen(folders[i]);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (strcmp(path, streams[i][0]) == 0)
            return streams[i][1];
    return NULL;
}

/* A program that closed a stream may have that number open on its own data by now. One that sent
 * it to /dev/null wants silence. */
static bool stream_is_usable(const struct dump_sink *sink)
{
    struct stat status = {0};

    SYSCALL(fstat, sink->fd, &status);
    return file_is_open_on(sink->fd, sink->stream) ||
           (S_ISCHR(status.st_mode) && status.st_rdev == NULL_DEVICE);
}

static bool fail_because(struct dump_sink *sink, const char *where, const char *cause)
{
    if (!sink->has_failed)
        WARN("can't dump to ", where, ": ", cause);
    sink->has_failed = true;
    return false;
}

static bool fail(struct dump_sink *sink, const char *where, int error)
{
    return fail_because(sink, where, error_text(error));
}

/* False for a device or a pipe, which all may share. /dev/stderr and its kin may lead to a regular
 * file, which isn't ours to empty. */
static bool needs_claim(const char *path)
{
    struct stat status = {0};

    if (sink_descriptor_in(path))
        return false;
    return SYSCALL(newfstatat, AT_FDCWD, path, &status, 0) < 0 || S_ISREG(status.st_mode) ||
           S_ISDIR(status.st_mode);
}

/* A link in the job's folder names the first process to ask, and outlasts it. */
static enum owner ask_job(const char *path, const char *job)
{
    struct buffer link = {0};
    struct buffer pid = {0};
    char owner[16] = "";

    if (!*job)
        return NOBODY;

    BUFFER_JOIN(&link, job, "/dump-");
    buffer_add_unsigned(&link, hash_text(0, path));
    buffer_add_signed(&pid, SYSCALL(getpid));

    if (SYSCALL(symlinkat, buffer_text(&pid), AT_FDCWD, buffer_text(&link)) == -EEXIST)
        SYSCALL(readlinkat, AT_FDCWD, buffer_text(&link), owner, sizeof owner - 1);

    bool is_ours = strcmp(owner, buffer_text(&pid)) == 0;

    buffer_free(&link);
    buffer_free(&pid);
    return !*owner ? NOBODY : is_ours ? THIS_PROCESS : ANOTHER;
}

/* A mapping keeps the lock, with no descriptor, and no child inherits it. */
static int hold(long fd)
{
    if (SYSCALL(flock, fd, LOCK_EX | LOCK_NB) == -EWOULDBLOCK)
        return EBUSY;

    long address = SYSCALL(mmap, NULL, 1, PROT_NONE, MAP_SHARED, fd, 0);

    if (address >= 0)
        SYSCALL(madvise, address, 1, MADV_DONTFORK);
    return 0;
}

/* Makes the file this program's until it ends, and empties it unless this process wrote it. `job`
 * is the job's folder or "". Gives 0, EBUSY if it is another process's, or another error number. */
static int claim(const char *path, const char *job)
{
    if (!needs_claim(path))
        return 0;

    enum owner owner = ask_job(path, job);
    if (owner == ANOTHER)
        return EBUSY;

    long fd = SYSCALL(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, 0600);
    if (fd < 0)
        return (int)-fd;

    int error = hold(fd);

    if (!error && owner == NOBODY)
        error = (int)-SYSCALL(ftruncate, fd, 0);
    SYSCALL(close, fd);
    return error;
}

static void start_path(struct dump_sink *sink, const char *name)
{
    sink->path.size = 0;
    sink->is_fresh = true;
    if (name[0] != '/' && sink->directory.bytes && sink->directory.size) {
        buffer_add(&sink->path, sink->directory.bytes, sink->directory.size);
        buffer_add_char(&sink->path, '/');
    }
}

static void name_file(struct dump_sink *sink)
{
    start_path(sink, sink->destination->name);
    name_template_expand(&sink->path, sink->destination->name);
}

static void make_name_unique(struct dump_sink *sink)
{
    if (!needs_claim(buffer_text(&sink->path)))
        sink->is_fresh = false;
    if (!sink->is_fresh || name_template_uses(sink->destination->name, 'p'))
        return;

    buffer_add_char(&sink->path, '.');
    buffer_add_signed(&sink->path, SYSCALL(getpid));
}

static void open_file(struct dump_sink *sink)
{
    name_template_prepare(sink->destination->name);
    name_file(sink);

    int error = claim(buffer_text(&sink->path), sink->settings->job);

    if (error == EBUSY)
        make_name_unique(sink);
    else if (error)
        fail(sink, buffer_text(&sink->path), error);
    else
        sink->is_fresh = false;
}

void sink_open(struct dump_sink *sink, const struct destination *destination,
               const struct settings *settings)
{
    *sink = (struct dump_sink){.destination = destination, .settings = settings};

    char *directory = buffer_reserve(&sink->directory, PATH_MAX);
    long size = directory ? SYSCALL(getcwd, directory, PATH_MAX) : 0;

    if (size > 0 && directory[0] == '/')
        sink->directory.size = (size_t)size - 1;

    sink->fd = sink_stream(sink);
    sink->stream = file_id_of(sink->fd);
    if (destination->sink == SINK_FILE)
        open_file(sink);
    else if (destination->sink == SINK_UDP)
        address_find(&sink->udp.to, destination->name, destination->port);
}

void sink_forked(struct dump_sink *sink)
{
    sink->path = (struct buffer){0};
    sink->is_settled = sink->has_stood_in = false;
}

static void name_stand_in(struct dump_sink *sink)
{
    bool is_stdout = sink->destination->sink == SINK_STDOUT;

    start_path(sink, sink->settings->log_dir);
    buffer_add_text(&sink->path, sink->settings->log_dir);
    name_template_expand(&sink->path, is_stdout ? "/iotree-%e-%p.stdout" : "/iotree-%e-%p.stderr");
}

void sink_settle(struct dump_sink *sink)
{
    if (sink->is_settled || sink->destination->sink == SINK_UDP)
        return;

    if (!sink->path.size && sink_stream(sink) >= 0) {
        name_stand_in(sink);
    } else if (!sink->path.size) {
        name_file(sink);
        make_name_unique(sink);
    }

    /* A process that dumps and then calls exec comes back to its file. */
    if (sink->is_fresh && ask_job(buffer_text(&sink->path), sink->settings->job) == NOBODY)
        SYSCALL(truncate, buffer_text(&sink->path), 0);
    sink->is_settled = true;
}

static bool write_file(struct dump_sink *sink, const struct buffer *dump)
{
    sink_settle(sink);

    const char *path = buffer_text(&sink->path);
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    long fd = SYSCALL(openat, AT_FDCWD, path, flags, 0600);

    if (fd < 0)
        return fail(sink, path, (int)-fd);

    int error = file_write_all((int)fd, dump->bytes, dump->size);

    SYSCALL(close, fd);
    return !error || fail(sink, path, error);
}

static bool write_stream(struct dump_sink *sink, const struct buffer *dump)
{
    bool is_stdout = sink->destination->sink == SINK_STDOUT;

    if (stream_is_usable(sink)) {
        int error = file_write_all(sink->fd, dump->bytes, dump->size);

        return !error || fail(sink, is_stdout ? "stdout" : "stderr", error);
    }

    sink_settle(sink);
    if (is_stdout && !sink->has_stood_in)
        WARN("stdout is closed or redirected: dumping to ", buffer_text(&sink->path));
    sink->has_stood_in = true;
    return write_file(sink, dump);
}

static bool write_datagrams(struct dump_sink *sink, const struct buffer *dump)
{
    const struct destination *to = sink->destination;

    if (!sink->udp.to.any.sa_family)
        return fail_because(sink, to->name, "no address is known for this name");

    int error = udp_send(&sink->udp, to->encoding, dump);

    return !error || fail(sink, to->name, error);
}

bool sink_write(struct dump_sink *sink, const struct buffer *dump)
{
    if (dump->failed)
        return fail(sink, "its destination", ENOMEM);
    if (sink->destination->sink == SINK_UDP)
        return write_datagrams(sink, dump);
    return sink_stream(sink) >= 0 ? write_stream(sink, dump) : write_file(sink, dump);
}
