#include "joblog/jobs/family.h"

#include "base/id_table.h"
#include "base/listing.h"
#include "base/syscall.h"
#include "config/quantity.h"
#include "config/variables.h"
#include "joblog/jobs/observed.h"
#include "stats/schema/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

struct gathering {
    struct spool_list list;
    struct observed observed;
    struct process_trees *trees;
    struct buffer *taken;
    const struct spool_file *own; /* the present program's spool, or NULL */
    uint64_t birth;
    struct id_table relatives; /* by pid */
};

static bool is_fit_to_take(const struct gathering *gathering, const struct spooled_process *process)
{
    const struct stats_tree *whole = &process->trees.whole;

    if (!whole->root || process->is_alive || stats_entry_child(whole->root, &rank_class))
        return false;

    /* With our pid, one that exited or began at another time was another process. */
    return process->first->name.pid != gathering->own->name.pid ||
           (job_process_may_go_on(whole) && births_agree(process->birth, gathering->birth));
}

static bool take(struct gathering *gathering, struct spooled_process *process)
{
    pid_t pid = process->first->name.pid;

    if (pid != gathering->own->name.pid &&
        !observed_add_to(&gathering->observed, &process->trees.whole, pid, process->birth, false))
        return false;

    for (const struct spool_file *file = process->first; file < process->end; file++) {
        char name[SPOOL_NAME_ROOM];

        spool_name_format(&file->name, name);
        strings_add(gathering->taken, name);
    }
    return job_process_absorb_all(gathering->trees, &process->trees);
}

static bool set_relative(struct gathering *gathering, pid_t pid)
{
    union id_value *place = id_table_place(&gathering->relatives, (uint64_t)pid);

    if (place)
        place->number = true;
    return place != NULL;
}

static bool is_relative(const struct gathering *gathering, pid_t pid)
{
    return id_table_get(&gathering->relatives, (uint64_t)pid).number;
}

/* The end of this process's earlier spools. A tracer has closed the one that it had for the present
 * program, and may have opened another since. */
static const struct spool_file *first_alive(struct gathering *gathering,
                                            const struct spool_file *file)
{
    while (file < gathering->own && !spool_list_glance(&gathering->list, file).is_alive)
        file++;
    return MIN(file, gathering->own);
}

static bool consider(struct gathering *gathering, struct spool_file *file)
{
    bool is_own = file->name.pid == gathering->own->name.pid;
    struct spooled_process process;

    if (file == gathering->own)
        return set_relative(gathering, file->name.pid);
    if (!is_own && !(id_table_count(&gathering->relatives) &&
                     is_relative(gathering, spool_list_glance(&gathering->list, file).parent)))
        return true;

    bool fits = spool_list_read(&gathering->list, file,
                                is_own ? first_alive(gathering, file) : NULL, &process);
    bool is_taken = fits && is_fit_to_take(gathering, &process);

    if (is_taken)
        fits = take(gathering, &process);
    if (fits && (is_taken || !is_own))
        fits = set_relative(gathering, file->name.pid);

    spooled_process_free(&process);
    return fits;
}

static const struct spool_file *own_spool(struct spool_list *list)
{
    pid_t self = (pid_t)SYSCALL(getpid);

    for (size_t i = list->count; i-- > 0;)
        if (list->files[i].name.pid == self && list->files[i].name.kind != SPOOL_NOTE)
            return spool_list_glance(list, &list->files[i]).is_alive ? &list->files[i] : NULL;
    return NULL;
}

/* Readers take a process's last program for the one that ended it. */
static void move_to_end(struct stats_entry *entry)
{
    struct stats_entry *parent = entry->parent;
    struct stats_entry **link = &parent->first_child;

    if (entry == parent->last_child)
        return;

    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    entry->next = NULL;
    parent->last_child = parent->last_child->next = entry;
}

static bool add_observed(struct gathering *gathering)
{
    struct stats_tree *tree = &gathering->trees->whole;
    pid_t pid = gathering->own->name.pid;

    return observed_add_to(&gathering->observed, tree, pid, gathering->birth, false) &&
           observed_add_lead(&gathering->observed, tree, pid, gathering->birth);
}

ucs_status_t job_family_gather(const char *folder, struct process_trees *trees,
                               struct buffer *taken)
{
    struct gathering gathering = {.trees = trees, .taken = taken};
    struct stats_entry *present = job_process_last_program(&trees->whole);

    if (!*folder)
        return UCS_OK;

    bool fits = spool_list_open(&gathering.list, folder) != ENOMEM &&
                observed_read(&gathering.observed, &gathering.list);

    gathering.own = own_spool(&gathering.list);
    if (gathering.own)
        gathering.birth = spool_list_glance(&gathering.list, gathering.own).birth;
    for (size_t i = 0; fits && gathering.own && i < gathering.list.count; i++)
        if (spool_file_begins_process(gathering.list.by_start[i]))
            fits = consider(&gathering, gathering.list.by_start[i]);
    if (fits && gathering.own)
        fits = add_observed(&gathering);
    if (present)
        move_to_end(present);

    observed_free(&gathering.observed);
    id_table_free(&gathering.relatives);
    spool_list_close(&gathering.list);
    return fits && !taken->failed ? UCS_OK : UCS_ERR_NO_MEMORY;
}

void job_family_logged(const char *folder, const struct buffer *taken, const char *log_path)
{
    const struct spool_name note = {clock_steady_ns(), (pid_t)SYSCALL(getpid), SPOOL_NOTE};
    int fd = listing_open(AT_FDCWD, folder);
    char name[SPOOL_NAME_ROOM];
    struct buffer path = {0};

    if (fd < 0)
        return;

    /* From the moment that there is a note, readers take the spool for a sealed one. */
    spool_name_format(&note, name);
    path_add_absolute(&path, log_path);
    listing_store(fd, name, &path);

    if (taken->size > 0)
        listing_append(fd, LOGGED_SPOOLS_NAME, taken);
    EACH_STRING (spool, taken)
        SYSCALL(unlinkat, fd, spool, 0);

    buffer_free(&path);
    listing_close(fd);
}

/* What the environment tells of the job. */

/* Not getpwuid, whose result the profiled program may be holding. */
void job_facts_name_user(struct job_facts *facts)
{
    static char text[16 << 10];
    struct passwd account;
    struct passwd *found = NULL;
    uint64_t number;

    if (quantity_whole(span_of(facts->labels.texts[LABEL_USER]), UINT32_MAX, &number))
        getpwuid_r((uid_t)facts->uid, &account, text, sizeof text, &found);
    if (found)
        job_labels_set(&facts->labels, LABEL_USER, found->pw_name);
}

void job_facts_from_environment(struct job_facts *facts, const struct settings *settings)
{
    const char *id = job_name_from_scheduler(variables_all(), settings->job_id_variable);

    facts->uid = SYSCALL(getuid);
    job_labels_learn(&facts->labels, variables_all(), (uint32_t)facts->uid);
    job_facts_name_user(facts);
    facts->job_id = *id ? id : NULL;
    facts->exact_name = settings->log_name;
    facts->by_date = settings->log_by_date;
    facts->group = log_group_find(settings->log_group);
}
