/* The checks of the spool folder, of what may remove it, and of the log folder. */
#include "base/filesystems.h"
#include "base/human.h"
#include "cli/doctor/doctor.h"
#include "cli/run/log_folder.h"
#include "config/variables.h"
#include "joblog/jobs/folder.h"
#include "joblog/write/log_access.h"

#include <glob.h>
#include <limits.h>
#include <linux/magic.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

/* systemd-logind leaves the files of users up to this one alone. */
enum { LAST_SYSTEM_USER = 999 };

/* A process takes 32 KiB or a page at least, and a Python program about a megabyte. */
enum { COMFORTABLE_ROOM = 32 << 20 };

static const char other_place[] = "set IOTREE_SPOOL_DIR to a folder on a local disk or in memory";

/* Reads RemoveIPC from one of logind's files. The main file shows the distribution's own default
 * as a comment, and that need not be systemd's. */
static void read_remove_ipc(const char *path, bool takes_comments, bool *is_on)
{
    static const struct word truths[] = {
        {"yes", 1}, {"y", 1},     {"true", 1}, {"t", 1},   {"on", 1}, {"1", 1}, {"no", 0},
        {"n", 0},   {"false", 0}, {"f", 0},    {"off", 0}, {"0", 0},  {0}};
    struct buffer text = {0};

    buffer_add_file(&text, path);
    buffer_text(&text);
    for (char *rest = text.bytes, *line; (line = strsep(&rest, "\n"));) {
        struct span words = span_trim(span_of(line));
        bool is_comment = span_take(&words, "#");
        const struct word *truth = span_take(&words, "RemoveIPC") && span_take(&words, "=")
                                       ? span_find(words, truths)
                                       : NULL;

        if (truth && (takes_comments || !is_comment))
            *is_on = truth->value;
        takes_comments &= is_comment || !truth;
    }
    buffer_free(&text);
}

static int precedence(const char *path)
{
    return starts_with(path, "/etc/")   ? 3
           : starts_with(path, "/run/") ? 2
                                        : starts_with(path, "/usr/local/");
}

/* Drop-ins apply in the order of their names. Of those with one name only the last here does. */
static int by_precedence(const void *a, const void *b)
{
    const char *first = *(const char *const *)a;
    const char *second = *(const char *const *)b;
    int order = strcmp(path_base(first), path_base(second));

    return order ? order : precedence(first) - precedence(second);
}

static bool is_remove_ipc_on(void)
{
    static const char main_file[] = "/etc/systemd/logind.conf";
    bool is_on = true;
    glob_t found = {0};

    read_remove_ipc(access(main_file, F_OK) == 0 ? main_file : "/usr/lib/systemd/logind.conf", true,
                    &is_on);
    if (glob("/{etc,run,usr/local/lib,usr/lib}/systemd/logind.conf.d/*.conf", GLOB_BRACE, NULL,
             &found) != 0)
        return is_on;

    char **paths = found.gl_pathv;

    qsort(paths, found.gl_pathc, sizeof *paths, by_precedence);
    for (; *paths; paths++)
        if (!paths[1] || strcmp(path_base(paths[0]), path_base(paths[1])) != 0)
            read_remove_ipc(*paths, false, &is_on);
    globfree(&found);
    return is_on;
}

static bool does_user_linger(void)
{
    const struct passwd *user = getpwuid(geteuid());
    struct buffer path = {0};
    bool lingers =
        user && access(BUFFER_JOIN(&path, "/var/lib/systemd/linger/", user->pw_name), F_OK) == 0;

    buffer_free(&path);
    return lingers;
}

/* Gives why logind won't empty the folder, or NULL if it will. */
static const char *safety_from_logind(const char *place)
{
    char real[PATH_MAX];

    if (!realpath(place, real) || !path_is_within(real, "/dev/shm"))
        return "it only concerns /dev/shm";
    if (access("/run/systemd/system", F_OK) != 0 || access("/run/systemd/seats", F_OK) != 0)
        return "no systemd-logind is seen here";
    if (!is_remove_ipc_on())
        return "it is off";
    if (geteuid() <= LAST_SYSTEM_USER)
        return "it spares root and system users, but is on for others";
    return does_user_linger() ? "it spares you, since you linger" : NULL;
}

static void check_remove_ipc(const char *place)
{
    const char *safety = safety_from_logind(place);

    if (safety) {
        doctor_say(HEALTH_OK, "RemoveIPC", "%s", safety);
        return;
    }

    doctor_say(HEALTH_WARN, "RemoveIPC",
               "systemd empties your part of /dev/shm at your last logout: `iotree run` survives "
               "that, but a preloaded or killed job loses its log");
    doctor_advise("set IOTREE_SPOOL_DIR=/tmp, or have RemoveIPC=no set in logind.conf");
}

/* Slurm's job_container/tmpfs mounts BASE/JOB/.JOB on /tmp, and a new tmpfs on /dev/shm. */
static void check_job_container(const char *place)
{
    const char *job = variable_value("SLURM_JOB_ID");
    struct buffer mounts = {0};
    struct buffer root = {0};

    buffer_add_file(&mounts, "/proc/self/mountinfo");
    if (*job && strstr(buffer_text(&mounts), BUFFER_JOIN(&root, "/", job, "/.", job)) &&
        (path_is_within(place, "/dev/shm") || path_is_within(place, "/tmp"))) {
        doctor_say(HEALTH_WARN, "spool",
                   "Slurm gives this job its own %s, which goes with it: "
                   "no epilog can recover the log of a killed job",
                   place);
        doctor_advise("set IOTREE_SPOOL_DIR to a local folder that outlasts the job");
    }
    buffer_free(&root);
    buffer_free(&mounts);
}

static void check_spool_place(const char *place)
{
    struct statfs system = {0};

    statfs(place, &system);

    uint64_t room = system.f_bavail * (uint64_t)system.f_bsize;

    if (system.f_type == NFS_SUPER_MAGIC || system.f_type == LUSTRE_MAGIC ||
        system.f_type == GPFS_MAGIC || system.f_type == BEEGFS_MAGIC) {
        doctor_say(HEALTH_WARN, "spool", "%s is on a network file system, which slows jobs", place);
        doctor_advise(other_place);
    } else if (system.f_blocks && room < COMFORTABLE_ROOM) {
        doctor_say(HEALTH_WARN, "spool", "%s has only %s free: past that, files lose their names",
                   place, human_bytes(room).text);
        doctor_advise(other_place);
    } else {
        doctor_say(HEALTH_OK, "spool", "counters are kept in %s, which has %s free", place,
                   human_bytes(room).text);
    }
    check_remove_ipc(place);
    check_job_container(place);
}

static const char *try_spool_place(const char *place)
{
    struct buffer folder = {0};
    const char *problem = job_folder_create(&folder, place, false);

    if (!problem)
        job_folder_remove(buffer_text(&folder));
    buffer_free(&folder);
    return problem;
}

void check_spool_folder(const struct settings *settings)
{
    const char *places[JOB_FOLDER_PLACES];
    size_t count = job_folder_places(settings->spool_dir, places);

    for (size_t i = 0; i < count; i++) {
        const char *problem = try_spool_place(places[i]);

        if (!problem) {
            check_spool_place(places[i]);
            return;
        }
        doctor_say(HEALTH_WARN, "spool", "%s won't do: %s", places[i], problem);
    }
    doctor_say(HEALTH_FAIL, "spool", "no folder can take the counters, so jobs get no log");
    doctor_advise(other_place);
}

static void check_log_group(const char *name, const char *folder)
{
    struct log_group group = log_group_find(name);

    if (!group.is_set) {
        doctor_say(HEALTH_FAIL, "logs", "there is no group %s to read them", name);
        doctor_advise("set IOTREE_LOG_GROUP to a name that `getent group` knows, or to a number");
    } else if (!log_group_reaches(group, folder)) {
        doctor_say(HEALTH_WARN, "logs",
                   "they stay private: you are not in the group %s, and %s "
                   "doesn't hand it down",
                   name, folder);
        doctor_advise("give the log folder that group and the set-group-id bit");
    } else {
        doctor_say(HEALTH_OK, "logs", "the group %s can read them", name);
    }
}

void check_log_folder(const struct settings *settings)
{
    struct buffer folder = {0};
    int error = log_folder_try(settings, &folder);

    if (error) {
        doctor_say(HEALTH_FAIL, "logs", "none can be written in %s: %s", buffer_text(&folder),
                   strerror(error));
        doctor_advise("set IOTREE_LOG_DIR, or give --log-dir");
    } else {
        doctor_say(HEALTH_OK, "logs", "they can be written in %s", buffer_text(&folder));
    }

    if (!error && *settings->log_group)
        check_log_group(settings->log_group, buffer_text(&folder));
    buffer_free(&folder);
}
