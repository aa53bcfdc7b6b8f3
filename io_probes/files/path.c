#include "io_probes/files/path.h"

#include "base/syscall.h"
#include "stats/node.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* Real directories, by their one spelling. They hang nowhere, so no snapshot has them. */
static const struct stats_class resolved_class = {.name = "resolved", .help = ""};
static PER_PROCESS struct stats_kind directories = {.cls = &resolved_class};

static uint32_t directory_changes;
static PER_PROCESS bool directory_wanders;

/* Another process may rename the working directory. A thread asks for its name again after a pause
 * of about 20 microseconds, which is less than it takes to learn of the rename; and in a tight loop
 * after about 200. */
enum {
    PAUSE_TICKS = CPU_TICKS_IN_A_FEW_MILLISECONDS >> 7,
    TRUSTED_TICKS = CPU_TICKS_IN_A_FEW_MILLISECONDS >> 4,
};

THREAD_LOCAL uint64_t path_asked_at;

/* A thread may have one of its own. */
static THREAD_LOCAL struct {
    uint64_t known; /* the moment for which it holds, above a node's reference */
    uint64_t checked_at;
    uint64_t used_at;
} working_directory;

static struct stats_node *remember_directory(struct stats_lane *lane, const char *text,
                                             size_t length)
{
    struct stats_node *node = stats_node_find(&directories, text, length);

    if (node || LOAD(spool.crowded))
        return node;
    return stats_node_find_or_add(lane, &directories, NULL, text, length, NULL);
}

void path_working_directory_changed(void)
{
    __atomic_fetch_add(&directory_changes, 1, __ATOMIC_RELAXED);
}

void path_forget_working_directory(void)
{
    STORE(working_directory.known, 0);
}

void path_working_directory_wanders(void)
{
    STORE(directory_wanders, true);
}

bool path_of_working_directory(struct stats_lane *lane, struct path *path)
{
    /* Both terms only grow, so no moment comes twice, in this process or a child. */
    uint32_t moment = LOAD(directory_changes) + (uint32_t)lane->generation;
    uint64_t known = LOAD(working_directory.known);
    const struct stats_node *node = known >> 32 == moment ? spool_at((spool_ref)known) : NULL;
    bool is_fresh = path_asked_at - LOAD(working_directory.used_at) < PAUSE_TICKS &&
                    path_asked_at - LOAD(working_directory.checked_at) < TRUSTED_TICKS;

    STORE(working_directory.used_at, path_asked_at);
    if (node && is_fresh && !LOAD(directory_wanders)) {
        *path = (struct path){node->name, node->name_length};
        return true;
    }

    char *text = path_scratch(lane)->from_kernel;
    long length = subject_working_directory(text, PATH_MAX);

    if (length <= 0 || length == PATH_MAX || text[0] != '/')
        return false;

    text[length] = '\0';
    if (!node || strcmp(node->name, text) != 0)
        node = remember_directory(lane, text, (size_t)length);
    PUBLISH(working_directory.known, node ? (uint64_t)moment << 32 | spool_ref_of(node) : 0);
    PUBLISH(working_directory.checked_at, path_asked_at);
    *path = (struct path){text, (size_t)length};
    return true;
}

static bool exists(const char *name)
{
    struct place place = subject_place(AT_FDCWD, name);

    return SYSCALL(faccessat, place.at, place.name, F_OK) == 0;
}

bool path_is_no_link(const char *name)
{
    struct place place = subject_place(AT_FDCWD, name);
    char first;

    return SYSCALL(readlinkat, place.at, place.name, &first, 1) == -EINVAL;
}

/* The kernel calls an unlinked file "NAME (deleted)", and one that never had a name "#INODE". */
static void restore_unlinked_name(char *text, size_t length)
{
    static const char mark[] = " (deleted)";

    if (length < sizeof mark || strcmp(text + length - strlen(mark), mark) != 0 || exists(text))
        return;

    text[length - strlen(mark)] = '\0';

    char *last = strrchr(text, '/') + 1;

    if (last[0] == '#' && last[1] && !last[1 + strspn(last + 1, "0123456789")])
        memcpy(last, UNNAMED_FILE, sizeof UNNAMED_FILE);
}

bool path_of_descriptor(struct stats_lane *lane, int fd, struct path *path)
{
    char *text = path_scratch(lane)->from_kernel;
    long length = subject_descriptor_link(fd, text, PATH_MAX);

    if (length <= 0 || length == PATH_MAX || text[0] != '/')
        return false;

    text[length] = '\0';
    restore_unlinked_name(text, (size_t)length);
    *path = (struct path){text, strlen(text)};
    return true;
}

/* At the end of its buffer, so that resolving can put a link's target in front. */
static char *room_to_join(struct stats_lane *lane, size_t length)
{
    struct path_scratch *scratch = path_scratch(lane);

    return length < sizeof scratch->joined ? scratch->joined + sizeof scratch->joined - length - 1
                                           : NULL;
}

bool path_join(struct stats_lane *lane, struct path *path, const char *name)
{
    size_t before = path->length == 1 ? 0 : path->length;
    size_t after = strlen(name);
    char *text = room_to_join(lane, before + 1 + after);

    if (!text)
        return false;

    memcpy(text, path->text, before);
    text[before] = '/';
    memcpy(text + before + 1, name, after + 1);
    *path = (struct path){text, before + 1 + after};
    return true;
}

struct resolution {
    struct stats_lane *lane;
    char *rest; /* what is still to be resolved */
    char *done;
    size_t length; /* of `done`; 0 is the root */
    unsigned links;
};

static void drop_last_component(struct resolution *state)
{
    while (state->length > 0 && state->done[--state->length] != '/')
        continue;
}

static bool follow_link(struct resolution *state, const char *target, size_t length)
{
    if (++state->links > MOST_LINKS ||
        length > (size_t)(state->rest - path_scratch(state->lane)->joined))
        return false;

    state->rest = memcpy(state->rest - length, target, length);
    if (target[0] == '/')
        state->length = 0;
    else
        drop_last_component(state);
    return true;
}

/* Links are read every time, since they are repointed while programs run. */
static bool enter_directory(struct resolution *state)
{
    char *target = path_scratch(state->lane)->from_kernel;

    /* These hold a directory for every process and device, and links that only the kernel can
     * follow. */
    if (path_is_within(state->done, "/proc") || path_is_within(state->done, "/sys") ||
        stats_node_find(&directories, state->done, state->length))
        return true;

    struct place place = subject_place(AT_FDCWD, state->done);
    long length = SYSCALL(readlinkat, place.at, place.name, target, PATH_MAX);

    if (length == -EINVAL)
        remember_directory(state->lane, state->done, state->length);
    return length <= 0 || follow_link(state, target, (size_t)length);
}

/* Takes at once the longest run of components that spells a known directory. Looking each one up by
 * its whole path would cost the square of the depth, so this tries the last and then halves. */
static void skip_known_directories(struct resolution *state)
{
    const char *last_slash = strrchr(state->rest, '/');
    size_t start = state->length;
    size_t known = start;
    size_t end = last_slash ? start + 1 + (size_t)(last_slash - state->rest) : 0;

    if (!last_slash || end >= PATH_MAX)
        return;

    state->done[start] = '/';
    memcpy(state->done + start + 1, state->rest, end - start);

    for (size_t tried = end; tried > known;) {
        if (stats_node_find(&directories, state->done, tried))
            known = tried;
        else
            end = tried - 1;
        tried = (size_t)((char *)memrchr(state->done, '/', (known + end) / 2 + 1) - state->done);
    }

    state->rest += known - start;
    state->length = known;
}

static bool take_component(struct resolution *state)
{
    const char *name = state->rest;
    size_t length = (size_t)(strchrnul(name, '/') - name);

    state->rest += length;
    if (length == 1 && name[0] == '.')
        return true;
    if (length == 2 && name[0] == '.' && name[1] == '.') {
        drop_last_component(state);
        return true;
    }
    if (state->length + 1 + length >= PATH_MAX)
        return false;

    state->done[state->length] = '/';
    memcpy(state->done + state->length + 1, name, length);
    state->length += 1 + length;
    state->done[state->length] = '\0';
    return !*state->rest || enter_directory(state);
}

/* Only a component that something follows is looked at for being a link. */
static bool resolve(struct stats_lane *lane, struct path *path, const char *ending)
{
    struct resolution state = {.lane = lane,
                               .rest = room_to_join(lane, path->length + strlen(ending)),
                               .done = path_scratch(lane)->resolved};

    if (!state.rest)
        return false;

    memmove(state.rest, path->text, path->length);
    memcpy(state.rest + path->length, ending, strlen(ending) + 1);
    for (bool may_be_known = true; *(state.rest += strspn(state.rest, "/"));) {
        if (may_be_known)
            skip_known_directories(&state);
        state.rest += strspn(state.rest, "/");

        size_t length = state.length;

        if (*state.rest && !take_component(&state))
            return false;

        /* After a dot, two dots or a link, the rest has another spelling. */
        may_be_known = state.length <= length;
    }

    if (state.length == 0)
        state.done[state.length++] = '/';
    state.done[state.length] = '\0';
    *path = (struct path){state.done, state.length};
    return true;
}

bool path_resolve(struct stats_lane *lane, struct path *path)
{
    return resolve(lane, path, "");
}

bool path_resolve_directory(struct stats_lane *lane, struct path *path)
{
    return resolve(lane, path, "/");
}

const char *path_without_driver(const char *name)
{
    size_t length = strcspn(name, ":/");

    if (length < 2 || name[length] != ':' || exists(name))
        return name;
    return name + length + 1;
}
