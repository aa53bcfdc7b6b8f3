/* Rules on calls that move no data: listings, look-ups, opens, syncs and locks. */
#include "joblog/analysis/rules/rule.h"

enum { MANY_OPENS = 16, MANY_FILES = 100, BYTES_WORTH_A_SYNC = 4 * MIB };

/* A directory that was opened to be listed has a row, whose time is the listing's too. */
static void charge_listed_file(struct file_bill *bill)
{
    if (bill->file->is_listed && !bill->is_stream)
        charge_folder(bill->account, bill->file->folder,
                      (struct charge){.seconds = take_lowest_layer(bill, 1)});
}

static void charge_listings(struct folder_bill *bill)
{
    charge_folder(bill->account, bill->folder, bill->listing);
}

static const struct rule listing = {
    .name = "directory-listing",
    .message = "Listing directories",
    .cause = "listing directories",
    .evidence = "%c listings of %p director%y gave %n names.",
    .advice = "List each directory once and keep the names, or read them from an index file.",
    .least_calls = 20,
    .amount_like_a_call = 500,
    .calls = CALLS(LISTING) | CALLS(OPEN) | CALLS(CLOSE),
    .charge_file = charge_listed_file,
    .charge_folder = charge_listings,
};

static void charge_missing(struct folder_bill *bill)
{
    charge_folder(bill->account, bill->folder, bill->missing);
}

static const struct rule failed_lookups = {
    .name = "failed-lookups",
    .message = "Failed look-ups of missing files",
    .cause = "looking for missing files",
    .evidence = "%c calls found no such name, in %p director%y.",
    .advice = "Test names against one listing, remember misses, or shorten the search path.",
    .least_calls = 100,
    .calls = CALLS(MISSING),
    .charge_folder = charge_missing,
};

static void charge_stats(struct file_bill *bill)
{
    charge_file(bill, take(&bill->stating, 1), unusual_stats(bill->totals), 0);
}

static void charge_questions(struct folder_bill *bill)
{
    charge_folder(bill->account, bill->folder, bill->asking);
}

static const struct rule repeated_stats = {
    .name = "repeated-stats",
    .message = "Many stat and access calls",
    .cause = "asking about files too often",
    .evidence = "%c calls only asked about a file, at %t each.",
    .advice =
        "Keep the answers, take types from the listing, and wait for events instead of polling.",
    .least_calls = 500,
    .calls = CALLS(STAT) | CALLS(ACCESS) | CALLS(READLINK),
    .charge_file = charge_stats,
    .charge_folder = charge_questions,
};

static void charge_attribute_lookups(struct folder_bill *bill)
{
    charge_folder(bill->account, bill->folder, bill->asking_attributes);
}

static const struct rule attribute_lookups = {
    .name = "attribute-lookups",
    .message = "Asking for extended attributes",
    .cause = "reading extended attributes",
    .evidence = "%c calls asked for extended attributes or access lists, at %t each.",
    .advice = "Ask only for names (ls -f, find), and copy or pack without attributes and ACLs.",
    .least_calls = 500,
    .calls = CALLS(GETXATTR),
    .charge_folder = charge_attribute_lookups,
};

static void charge_locks(struct folder_bill *bill)
{
    charge_folder(bill->account, bill->folder, bill->locking);
}

static const struct rule file_locks = {
    .name = "file-locks",
    .message = "Taking and waiting for file locks",
    .cause = "waiting for file locks",
    .evidence = "%c lock calls took %t each.",
    .advice = "Hold locks for less time, or give each process a file of its own.",
    .least_calls = 20,
    .calls = CALLS(LOCK),
    .charge_folder = charge_locks,
};

/* A row's write time includes its syncs. Its directory knows their time, in our logs. Elsewhere a
 * sync is taken to be as long as 20 writes. */
static double share_of_syncs(const struct file_bill *bill)
{
    const struct directory_calls *directory = bill->file->folder->calls;
    const uint64_t *totals = bill->totals;
    double syncs = (double)totals[ROLE_SYNCS];

    if (directory && directory->kinds[CALL_SYNC].calls > 0)
        return ratio(syncs * (double)directory->kinds[CALL_SYNC].ns,
                     (double)directory->kinds[CALL_SYNC].calls * (double)totals[ROLE_WRITE_TIME]);
    return ratio(20 * syncs, 20 * syncs + (double)totals[ROLE_WRITE_CALLS] +
                                 (double)totals[ROLE_BYTES_WRITTEN] / (32 * KIB));
}

static void charge_syncs(struct file_bill *bill)
{
    uint64_t syncs = bill->totals[ROLE_SYNCS];
    uint64_t bytes = bill->totals[ROLE_BYTES_WRITTEN];

    if (bill->is_stream || syncs == 0)
        return;

    double seconds = take(&bill->flows[WRITING], share_of_syncs(bill));
    bool is_often = syncs >= MANY_SYNCS * bill->use->users || bill->usage->has_many_small_files;

    /* Any other sync is where the bytes really move, which no change of calls would spare. */
    if (is_often && bytes / syncs < BYTES_WORTH_A_SYNC)
        charge_file(bill, seconds, syncs, bytes);
    else
        bill->moving += seconds;
}

static void charge_directory_syncs(struct folder_bill *bill)
{
    if (bill->syncing.calls >= MANY_SYNCS)
        charge_folder(bill->account, bill->folder, bill->syncing);
}

static const struct rule frequent_sync = {
    .name = "frequent-sync",
    .message = "Syncing after every few writes",
    .cause = "syncing too often",
    .evidence = "%c syncs, one for each %e written, took %t each.",
    .advice =
        "Call fsync once for a batch of writes, or only where the data has to survive a crash.",
    .least_calls = 16,
    .calls = CALLS(SYNC),
    .charge_file = charge_syncs,
    .charge_folder = charge_directory_syncs,
};

static double small_file_size(const struct file *file)
{
    return file->is_remote ? MIB : 128 * KIB;
}

static bool moves_little_for_each_open(const struct file *file, const uint64_t *totals)
{
    return (double)roles_bytes(totals) < small_file_size(file) * (double)real_opens(totals);
}

/* Every open forces a call or two, however the program buffers. */
static void charge_opens(struct file_bill *bill)
{
    uint64_t opens = real_opens(bill->totals);
    double forced = 2 * (double)opens;
    double seconds = take(&bill->opening, 1) + take(&bill->renaming, 1);

    for (enum direction way = 0; way < DIRECTIONS; way++) {
        seconds += take(&bill->seeking[way], ratio(forced, (double)bill->totals[ROLE_SEEKS]));
        if (moves_little_for_each_open(bill->file, bill->totals))
            seconds += take(&bill->flows[way], share_of_calls(bill, way, forced));
    }
    charge_file(bill, seconds, opens, roles_bytes(bill->totals));
}

static bool is_reopened(const struct file_bill *bill)
{
    return real_opens(bill->totals) >= MANY_OPENS * bill->use->users && is_one_file(bill->file);
}

static void charge_reopening(struct file_bill *bill)
{
    if (is_reopened(bill))
        charge_opens(bill);
}

static const struct rule reopening = {
    .name = "reopening",
    .message = "Reopening the same files",
    .cause = "reopening the same files",
    .evidence = "%c opens of %p file%s moved %e each.",
    .advice = "Open each file once and keep it open, or keep its contents in memory.",
    .least_calls = 50,
    .calls = CALLS(OPEN) | CALLS(CLOSE) | CALLS(STAT) | CALLS(READ) | CALLS(WRITE),
    .charge_file = charge_reopening,
};

/* 1 or 0, but for the row that stands for many files. */
static uint64_t small_files_in(const struct file *file)
{
    uint64_t count = 0;

    EACH_USE (use, file) {
        const uint64_t *totals = USE_TOTALS(use);

        if (layers[use->layer].beneath || real_opens(totals) == 0 || file->is_listed ||
            file->is_code)
            continue;
        if (!moves_little_for_each_open(file, totals) ||
            (!is_folded(file) && (double)use_extent(use) > small_file_size(file)))
            return 0;
        count = is_folded(file) ? count + real_opens(totals) : 1;
    }
    return count;
}

static void count_small_files(struct usage *usage)
{
    uint64_t all = 0;

    BUFFER_EACH (struct file *, file, &usage->files) {
        uint64_t count = small_files_in(*file);

        (*file)->folder->small_files += count;
        all += count;
    }
    usage->has_many_small_files = all >= MANY_FILES;
}

static void charge_small_file(struct file_bill *bill)
{
    if (bill->usage->has_many_small_files && !is_reopened(bill) && small_files_in(bill->file) > 0)
        charge_opens(bill);
}

/* A few changes for each small file are a part of making it. */
static void charge_making_small_files(struct folder_bill *bill)
{
    if (bill->usage->has_many_small_files && bill->all_changes <= 4 * bill->folder->small_files)
        charge_folder(bill->account, bill->folder,
                      (struct charge){.seconds = take(&bill->changing.seconds, 1)});
}

static const struct rule many_small_files = {
    .name = "many-small-files",
    .message = "Many small files",
    .cause = "using many small files",
    .evidence = "%c opens of %p file%s moved %e each.",
    .advice = "Pack them into a few large files: tar shards, HDF5 or SQLite.",
    .least_calls = 100,
    .calls = CALLS(OPEN) | CALLS(CLOSE) | CALLS(STAT) | CALLS(READ) | CALLS(WRITE) | CALLS(UNLINK),
    .survey = count_small_files,
    .charge_file = charge_small_file,
    .charge_folder = charge_making_small_files,
};

static void charge_renames(struct file_bill *bill)
{
    charge_file(bill, take(&bill->renaming, 1), bill->totals[ROLE_RENAMES], 0);
}

static void charge_changes(struct folder_bill *bill)
{
    charge_folder(bill->account, bill->folder, bill->changing);
}

static const struct rule metadata_changes = {
    .name = "metadata-changes",
    .message = "Creating, renaming and removing names",
    .cause = "making and removing names",
    .evidence = "%c calls changed names, sizes or attributes, at %t each.",
    .advice = "Make directories once, reuse files, and keep scratch files on a local disk.",
    .least_calls = 100,
    .calls = CALLS(MKDIR) | CALLS(UNLINK) | CALLS(RENAME) | CALLS(LINK) | CALLS(ATTRIBUTE) |
             CALLS(TRUNCATE) | CALLS(FALLOCATE),
    .charge_file = charge_renames,
    .charge_folder = charge_changes,
};

static void charge_other_opens(struct file_bill *bill)
{
    charge_file(bill, take(&bill->opening, 1), real_opens(bill->totals), 0);
}

static const struct rule slow_opens = {
    .name = "slow-opens",
    .message = "Slow opens and closes",
    .cause = "slow opens and closes",
    .evidence = "%c opens of %p file%s, with their closes, took %t each.",
    .advice =
        "Open fewer files from fewer ranks, and ask whether the metadata server is overloaded.",
    .least_calls = ONLY_IF_LONG,
    .calls = CALLS(OPEN) | CALLS(CLOSE) | CALLS(STAT),
    .charge_file = charge_other_opens,
};

const struct rule *const metadata_rules[] = {
    &listing,       &failed_lookups, &repeated_stats,   &attribute_lookups, &file_locks,
    &frequent_sync, &reopening,      &many_small_files, &metadata_changes,  &slow_opens,
    NULL,
};
