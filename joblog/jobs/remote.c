#include "joblog/jobs/remote.h"

#include "base/listing.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *notice_path(struct buffer *out, const char *log_dir, const char *job)
{
    buffer_add_text(out, log_dir);
    buffer_add_text(out, "/.");
    buffer_add_text(out, job);
    buffer_add_text(out, ".logs");
    return buffer_text(out);
}

void remote_announce_log(const char *log_dir, const char *outer_job, const char *log_path)
{
    struct buffer notice = {0};
    struct buffer entry = {0};

    strings_add(&entry, log_path);
    listing_append(AT_FDCWD, notice_path(&notice, log_dir, outer_job), &entry);
    buffer_free(&notice);
    buffer_free(&entry);
}

/* Others may write to a site's log folder. */
static bool is_own_file(const char *path)
{
    struct stat found;

    return lstat(path, &found) == 0 && S_ISREG(found.st_mode) && found.st_uid == geteuid();
}

bool remote_add_logs(struct census *census, const char *log_dir, struct plan *plan)
{
    struct buffer notice = {0};
    struct buffer paths = {0};
    bool fits = true;

    if (is_own_file(notice_path(&notice, log_dir, path_base(plan->path)))) {
        listing_load(AT_FDCWD, notice.bytes, &paths);
        buffer_text(&paths);
        plan_add_removal(plan, REMOVE_FILE, notice.bytes);
    }

    EACH_STRING (path, &paths)
        fits = fits && census_add_log(census, path);

    buffer_free(&notice);
    buffer_free(&paths);
    return fits;
}
