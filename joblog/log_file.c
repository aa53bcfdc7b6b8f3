#include "joblog/log_file.h"

#include "bytes/hash.h"
#include "joblog/job_id.h"
#include "os/clock.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_WORD = 64 };

/* Keeps to characters that no shell, glob or option parser takes for its own. */
static void add_word(struct buffer *name, const char *word)
{
    for (size_t i = 0; word[i] && i < LONGEST_WORD; i++) {
        char c = word[i];
        bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                     (i > 0 && strchr(".+-", c));

        buffer_add(name, plain ? &c : "_", 1);
    }
}

static void add_number(struct buffer *name, const char *before, int64_t number)
{
    buffer_add_text(name, before);
    buffer_add_signed(name, number);
}

static uint64_t random_number(void)
{
    uint64_t number;

    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != sizeof number)
        number = hash_mix(clock_unix_ns(), (uint64_t)getpid());
    return number;
}

/* DIRECTORY/USER_PROGRAM_idJOB-PID_MONTH-DAY-SECONDS-RANDOM */
static void add_stem(struct buffer *name, const struct job_facts *facts, const char *directory)
{
    time_t start = (time_t)(facts->start_unix_ns / NS_PER_SECOND);
    struct tm local = {0};

    localtime_r(&start, &local);

    buffer_add_text(name, directory);
    if (*directory && directory[strlen(directory) - 1] != '/')
        buffer_add_char(name, '/');

    if (facts->user && *facts->user)
        add_word(name, facts->user);
    else
        buffer_add_signed(name, facts->uid);
    buffer_add_char(name, '_');
    add_word(name, facts->program);

    add_number(name, "_id", job_id_number(facts->job_id, facts->pid));
    add_number(name, "-", facts->pid);
    add_number(name, "_", local.tm_mon + 1);
    add_number(name, "-", local.tm_mday);
    add_number(name, "-", (local.tm_hour * 60 + local.tm_min) * 60 + local.tm_sec);
    buffer_add_char(name, '-');
    buffer_add_unsigned(name, random_number());
}

/* Closes `fd`. Network file systems report a full disk only at the sync or the close. */
static int write_pieces(int fd, const struct buffer *const *pieces, size_t count)
{
    int error = 0;

    for (size_t i = 0; i < count && !error; i++)
        error = file_write_all(fd, pieces[i]->bytes, pieces[i]->size);
    if (!error && fsync(fd) != 0 && errno != EINVAL && errno != ENOTSUP)
        error = errno;
    if (close(fd) != 0 && !error)
        error = errno;
    return error;
}

/* A name ends with the seconds that writing took, rounded up. */
static int give_final_name(const char *partial, const char *stem, uint64_t writing_ns, char *path,
                           size_t path_room)
{
    int length = snprintf(path, path_room, "%s_%u.darshan", stem,
                          (unsigned)(writing_ns / NS_PER_SECOND + 1));

    if ((size_t)length >= path_room)
        return ENAMETOOLONG;
    return rename(partial, path) == 0 ? 0 : errno;
}

static int write_under_stem(const struct buffer *const *pieces, size_t count, const char *stem,
                            char *path, size_t path_room)
{
    uint64_t began = clock_steady_ns();
    char partial[PATH_MAX];

    if ((size_t)snprintf(partial, sizeof partial, "%s.darshan_partial", stem) >= sizeof partial)
        return ENAMETOOLONG;

    int fd = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;

    int error = write_pieces(fd, pieces, count);

    if (!error)
        error = give_final_name(partial, stem, clock_steady_ns() - began, path, path_room);
    if (error)
        unlink(partial);
    return error;
}

int log_file_write(const struct buffer *const *pieces, size_t count, const struct job_facts *facts,
                   const char *directory, char *path, size_t path_room)
{
    struct buffer name = {0};

    add_stem(&name, facts, directory);

    const char *stem = buffer_text(&name);
    int error = name.failed ? ENOMEM : write_under_stem(pieces, count, stem, path, path_room);

    buffer_free(&name);
    return error;
}
