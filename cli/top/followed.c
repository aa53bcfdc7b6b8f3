#include "cli/top/followed.h"

#include "base/listing.h"
#include "joblog/jobs/spool_name.h"
#include "transport/digest.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <ucs/sys/compiler_def.h>

#define SPOOL_SUFFIX ".spool"

enum { FILE_BYTES = 64 << 10 };

struct followed_spool {
    struct followed_spool *next;
    struct program program;
    struct digest *digest; /* NULL once there is nothing more to read */

    /* Kept while its program runs, so that the last counts can be read after the file is gone. */
    struct spool_view view;
    bool is_packed;
    size_t place; /* in the pack */
    char name[];
};

/* Names are PID-START.spool, so a process's programs are put in order by theirs. */
static void add_to_process(struct followed_folder *folder, struct followed_spool *spool)
{
    uint64_t pid = strtoull(spool->name, NULL, 10);
    union id_value *place = needed(id_table_place(&folder->process_by_pid, pid));

    if (!place->number) {
        size_t size = (folder->count + 1) * sizeof *folder->processes;

        folder->processes = needed(realloc(folder->processes, size));
        folder->processes[folder->count] =
            (struct followed_process){identity_of(spool->name), NULL};
        place->number = ++folder->count;
    }

    struct program **link = &folder->processes[place->number - 1].first;

    while (*link &&
           strcmp(ucs_container_of(*link, struct followed_spool, program)->name, spool->name) < 0)
        link = &(*link)->next;
    spool->program.next = *link;
    *link = &spool->program;
}

/* A program locks its spool before it gives it a size, and must never find our lock in its way. */
static bool is_ready_spool(int folder, const char *name)
{
    const char *suffix = strrchr(name, '.');
    struct stat found;

    return suffix && strcmp(suffix, SPOOL_SUFFIX) == 0 &&
           fstatat(folder, name, &found, AT_SYMLINK_NOFOLLOW) == 0 && found.st_size > 0;
}

static struct followed_spool *spool_named(const struct followed_folder *folder, const char *name)
{
    return id_table_get(&folder->known_names, identity_of(name)).pointer;
}

static struct followed_spool *add_spool(struct followed_folder *folder, const char *name)
{
    union id_value *known = needed(id_table_place(&folder->known_names, identity_of(name)));
    size_t name_size = strlen(name) + 1;
    struct followed_spool *spool = needed(calloc(1, sizeof *spool + name_size));

    memcpy(spool->name, name, name_size);
    spool->digest = needed(calloc(1, sizeof *spool->digest));
    spool->next = folder->spools;
    known->pointer = folder->spools = spool;
    add_to_process(folder, spool);
    return spool;
}

static void find_packed(struct followed_folder *folder, int fd)
{
    const struct pack_entry *entry;
    char name[SPOOL_NAME_ROOM];

    pack_refresh(&folder->pack, fd);
    for (size_t place = folder->pack_end; (entry = pack_next(&folder->pack, &folder->pack_end));
         place = folder->pack_end) {
        spool_name_format(&(struct spool_name){entry->start_ns, entry->pid, SPOOL_COUNTERS}, name);

        struct followed_spool *spool = spool_named(folder, name);

        if (!spool)
            spool = add_spool(folder, name);
        spool->is_packed = true;
        spool->place = place;
    }
}

static void find_spools(struct followed_folder *folder, int fd)
{
    struct buffer names = {0};

    listing_read(fd, &names);
    EACH_STRING (name, &names)
        if (!spool_named(folder, name) && is_ready_spool(fd, name))
            add_spool(folder, name);
    find_packed(folder, fd);
    buffer_free(&names);
}

static void stop_following(struct followed_spool *spool)
{
    if (spool->digest)
        digest_free(spool->digest);
    free(spool->digest);
    spool->digest = NULL;
    spool->program.state = ROW_FINISHED;
    spool_view_close(&spool->view);
}

static ucs_status_t take_digest(struct followed_folder *folder, struct followed_spool *spool)
{
    struct identity *identity = &spool->digest->identity;
    const char *folder_name = path_base(folder->path);
    struct stats_tree tree = {0};

    /* The pid of one that has ended may be another process's by now, so /proc isn't asked. */
    if (!identity->is_known) {
        *identity = (struct identity){.is_known = !spool->view.alive, .rank = NO_RANK};
        identity->awaits_key = identity->is_known;
        identity_name_job(identity, "", folder_name);
    }

    const struct digest_wishes wishes = {.find_class = live_class_named, .file_bytes = FILE_BYTES};
    ucs_status_t status = digest_take(spool->digest, &spool->view, &wishes, &tree);

    if (status == UCS_OK)
        program_read(&spool->program, digest_sender(&tree));
    if (!folder->job_key && strcmp(identity->job, folder_name) != 0)
        folder->job_key = identity_of(identity->job);

    stats_tree_free(&tree);
    return status;
}

static void read_spool(struct followed_folder *folder, int fd, struct followed_spool *spool)
{
    struct spool_view fresh;
    ucs_status_t status = spool->is_packed ? pack_view(&folder->pack, spool->place, &fresh)
                                           : spool_view_open(&fresh, fd, spool->name);

    /* It is just starting, or was packed a moment ago. */
    if ((status == UCS_ERR_NO_ELEM && fresh.alive) ||
        (status == UCS_ERR_IO_ERROR && fd >= 0 && !spool->view.base))
        return;

    if (status == UCS_OK) {
        spool_view_close(&spool->view);
        spool->view = fresh;
    } else {
        spool->view.alive = false;
    }

    if (spool->view.base)
        status = take_digest(folder, spool);

    folder->unreadable += status == UCS_ERR_UNSUPPORTED || (spool->view.base && status != UCS_OK);
    folder->has_life |= spool->view.alive;
    if (status != UCS_OK || !spool->view.alive)
        stop_following(spool);
}

void followed_update(struct followed_folder *folder)
{
    int fd = listing_open(AT_FDCWD, folder->path);

    if (fd >= 0)
        find_spools(folder, fd);

    folder->has_life = false;
    for (struct followed_spool *spool = folder->spools; spool; spool = spool->next)
        if (spool->digest)
            read_spool(folder, fd, spool);
    listing_close(fd);
}

void followed_free(struct followed_folder *folder)
{
    for (struct followed_spool *spool = folder->spools, *next; spool; spool = next) {
        next = spool->next;
        stop_following(spool);
        program_free(&spool->program);
        free(spool);
    }

    pack_close(&folder->pack);
    id_table_free(&folder->known_names);
    id_table_free(&folder->process_by_pid);
    free(folder->processes);
    free(folder->path);
}
