#include "joblog/write/log_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "joblog/write/job_region.h"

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

uint64_t log_file_new_key(void)
{
    uint64_t number;

    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != sizeof number)
        number = hash_pair(clock_unix_ns(), (uint64_t)getpid());
    return number;
}

/* An epoch's log has its job's date in its folders and name, so that the two stand together. */
static struct tm local_start(const struct job_facts *facts)
{
    uint64_t unix_ns = facts->job_start_unix_ns ? facts->job_start_unix_ns : facts->start_unix_ns;
    time_t seconds = (time_t)(unix_ns / NS_PER_SECOND);
    struct tm local = {0};

    localtime_r(&seconds, &local);
    return local;
}

static void add_date_folders(struct buffer *name, const struct job_facts *facts)
{
    struct tm day = local_start(facts);

    log_add_date_folders(name, &day);
}

/* USER_PROGRAM_idJOB-PID_MONTH-DAY-SECONDS-RANDOM */
static void add_darshan_name(struct buffer *name, const struct job_facts *facts)
{
    struct tm local = local_start(facts);

    if (*facts->labels.texts[LABEL_USER])
        add_word(name, facts->labels.texts[LABEL_USER]);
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
    buffer_add_unsigned(name, facts->key ? facts->key : log_file_new_key());
}

bool log_file_add_stem(struct buffer *name, const struct job_facts *facts, const char *directory)
{
    const char *exact = facts->exact_name ? facts->exact_name : "";

    if (exact[0] != '/') {
        buffer_add_text(name, directory);
        if (*directory && directory[strlen(directory) - 1] != '/')
            buffer_add_char(name, '/');
        if (facts->by_date)
            add_date_folders(name, facts);
    }

    if (*exact)
        buffer_add(name, exact, facts->epoch ? log_file_stem_length(exact) : strlen(exact));
    else
        add_darshan_name(name, facts);
    if (facts->epoch)
        add_number(name, "_epoch", facts->epoch);
    return *exact && !facts->epoch;
}

static int create(const char *path, struct log_group group)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd >= 0)
        log_group_admit(group, fd);
    return fd;
}

int log_file_begin(struct log_file *file, const struct job_facts *facts, const char *directory)
{
    *file = (struct log_file){.began_ns = clock_steady_ns()};
    file->has_exact_name = log_file_add_stem(&file->stem, facts, directory);

    /* A name that isn't random may have been left by an attempt that was killed. */
    int length = snprintf(file->partial, sizeof file->partial, "%s-%x" LOG_SUFFIX "_partial",
                          buffer_text(&file->stem), (unsigned)log_file_new_key());
    int fd = -1;

    errno = file->stem.failed ? ENOMEM : ENAMETOOLONG;
    if (!file->stem.failed && (size_t)length < sizeof file->partial)
        fd = create(file->partial, facts->group);
    if (fd >= 0)
        return fd;

    file->partial[0] = '\0';
    return -errno;
}

int log_file_close(int fd, int error)
{
    if (!error && fsync(fd) != 0 && errno != EINVAL && errno != ENOTSUP)
        error = errno;
    if (close(fd) != 0 && !error)
        error = errno;
    return error;
}

int log_file_end(struct log_file *file, int error, char *path, size_t path_room)
{
    /* A name ends with the seconds that writing took, rounded up. */
    if (!file->has_exact_name) {
        add_number(&file->stem, "_",
                   (int64_t)((clock_steady_ns() - file->began_ns) / NS_PER_SECOND + 1));
        buffer_add_text(&file->stem, LOG_SUFFIX);
    }

    if (!error && (size_t)snprintf(path, path_room, "%s", buffer_text(&file->stem)) >= path_room)
        error = ENAMETOOLONG;
    if (!error && rename(file->partial, path) != 0)
        error = errno;
    if (error && file->partial[0])
        unlink(file->partial);

    buffer_free(&file->stem);
    return error;
}

int log_file_write(const char *path, struct log_group group, const struct buffer *const *pieces,
                   size_t count)
{
    int fd = create(path, group);
    int error = 0;

    if (fd < 0)
        return errno;

    for (size_t i = 0; i < count && !error; i++)
        error = file_write_all(fd, pieces[i]->bytes, pieces[i]->size);
    return log_file_close(fd, error);
}
