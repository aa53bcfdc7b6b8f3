#include "joblog/jobs/manifest.h"

#include "base/clock.h"
#include "base/names.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "config/variables.h"
#include "joblog/jobs/folder.h"
#include "stats/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/file.h>
#include <sys/mman.h>

/* It changes with the spools', so that no job is finished by a release that can't read them. */
#define MANIFEST_MAGIC hash_mix(SPOOL_MAGIC, sizeof(struct manifest_head) * MANIFEST_TEXTS)

static uint32_t user_of(const struct manifest_request *request)
{
    return request->variables ? request->uid : (uint32_t)SYSCALL(getuid);
}

static void add_head(struct buffer *out, const struct manifest_request *request,
                     const struct settings *settings)
{
    struct launcher_place place = launcher_place();
    pid_t self = (pid_t)SYSCALL(getpid);
    struct manifest_head head = {
        .magic = MANIFEST_MAGIC,
        .start_steady_ns = clock_steady_ns(),
        .life = {.pid = request->owner_is_command ? self : 0, .start_unix_ns = clock_unix_ns()},
        .owner = self,
        .uid = user_of(request),
        .is_launched = place.launched,
        .rank = place.rank,
        .size = place.size,
        .by_date = settings->log_by_date,
        .shares_records = settings->mpi_shared_records,
    };

    machine_describe(&head.machine);
    buffer_add(out, &head, sizeof head);
}

static void add_texts(struct buffer *out, const struct manifest_request *request,
                      const struct settings *settings)
{
    char *const *variables = request->variables ? request->variables : variables_all();
    struct job_labels labels;
    const char *texts[MANIFEST_TEXTS] = {
        [MANIFEST_COMMAND] = request->command,
        [MANIFEST_PROGRAM] = request->program,
        [MANIFEST_UNPROBED] = request->unprobed,
        [MANIFEST_OUTER_JOB] = request->outer_job,
        [MANIFEST_JOB_ID] = job_name_from_scheduler(variables, settings->job_id_variable),
        [MANIFEST_LOG_NAME] = settings->log_name,
        [MANIFEST_LOG_GROUP] = settings->log_group,
    };

    job_labels_learn(&labels, variables, user_of(request));
    for (int label = 0; label < JOB_LABELS; label++)
        texts[MANIFEST_LABELS + label] = labels.texts[label];

    for (int i = 0; i < MANIFEST_TEXTS; i++) {
        if (i == MANIFEST_LOG_DIR)
            path_add_absolute(out, settings->log_dir);
        strings_add(out, texts[i] ? texts[i] : "");
    }
}

/* Gives NULL, or what went wrong. */
static const char *begin_in(struct buffer *folder, const char *place, bool is_tended,
                            const struct buffer *contents)
{
    folder->size = 0;

    const char *problem = job_folder_create(folder, place, is_tended);
    if (problem)
        return problem;

    int fd = listing_open(AT_FDCWD, buffer_text(folder));
    int error = fd < 0 ? -fd : listing_store(fd, MANIFEST_NAME, contents);

    listing_close(fd);
    if (error)
        job_folder_remove(buffer_text(folder));
    return error ? error_text(error) : NULL;
}

bool manifest_begin_job(struct buffer *folder, const struct manifest_request *request,
                        const struct settings *settings)
{
    const char *places[JOB_FOLDER_PLACES];
    size_t count = job_folder_places(settings->spool_dir, places);
    struct buffer contents = {0};
    struct buffer home = {0};
    bool is_tended = !request->owner_is_command;
    size_t used = 0;

    add_head(&contents, request, settings);
    add_texts(&contents, request, settings);

    const char *problem = begin_in(folder, places[0], is_tended, &contents);

    if (problem) {
        for (used = 1; used < count && begin_in(folder, places[used], is_tended, &contents); used++)
            continue;

        job_folder_add_home(&home, places[0]);
        WARN("can't keep counters in ", buffer_text(&home), ": ", problem, "; ",
             used < count ? "they are kept in " : "the program runs, but there will be no log",
             used < count ? places[used] : "");
    }

    buffer_free(&contents);
    buffer_free(&home);
    return used < count;
}

/* Gives a descriptor, or minus an error number. */
static long open_manifest(const char *folder)
{
    int at = listing_open(AT_FDCWD, folder);
    long fd = at < 0 ? at : SYSCALL(openat, at, MANIFEST_NAME, O_RDWR | O_NOFOLLOW | O_CLOEXEC);

    listing_close(at);
    return fd;
}

struct manifest_head *manifest_hold(const char *folder, struct manifest_head *at)
{
    size_t size = sizeof(struct manifest_head);
    long fd = open_manifest(folder);

    if (fd < 0)
        return NULL;

    /* The mapping keeps the lock, and no child inherits it. */
    long address =
        SYSCALL(mmap, at, size, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0), fd, 0);

    SYSCALL(flock, fd, LOCK_EX);
    SYSCALL(close, fd);
    if (address < 0)
        return NULL;

    SYSCALL(madvise, address, size, MADV_DONTFORK);
    return (struct manifest_head *)address;
}

bool manifest_decode(struct manifest *manifest)
{
    const struct buffer *memory = &manifest->memory;
    size_t at = sizeof manifest->head;

    if (memory->size <= at || memory->bytes[memory->size - 1] != '\0')
        return false;

    memcpy(&manifest->head, memory->bytes, at);
    for (int i = 0; i < MANIFEST_TEXTS; i++) {
        if (at == memory->size)
            return false;

        manifest->texts[i] = memory->bytes + at;
        at += strlen(manifest->texts[i]) + 1;
    }
    return manifest->head.magic == MANIFEST_MAGIC;
}

int manifest_read(struct manifest *manifest, const char *folder)
{
    int at = listing_open(AT_FDCWD, folder);

    *manifest = (struct manifest){0};

    int error = at < 0 ? -at : listing_load(at, MANIFEST_NAME, &manifest->memory);

    listing_close(at);
    return error || manifest_decode(manifest) ? error : EBADMSG;
}

void manifest_free(struct manifest *manifest)
{
    buffer_free(&manifest->memory);
}

const char *manifest_error_text(int error)
{
    return error == EBADMSG ? "its manifest is damaged, or of another release" : error_text(error);
}

bool manifest_is_held(const char *folder)
{
    long fd = open_manifest(folder);

    if (fd < 0)
        return false;

    bool is_held = SYSCALL(flock, fd, LOCK_SH | LOCK_NB) == -EWOULDBLOCK;

    SYSCALL(close, fd);
    return is_held;
}

void manifest_mark_finished(const char *folder)
{
    const uint32_t yes = 1;
    long fd = open_manifest(folder);

    if (fd < 0)
        return;

    SYSCALL(pwrite64, fd, &yes, sizeof yes, offsetof(struct manifest_head, is_finished));
    SYSCALL(close, fd);
}
