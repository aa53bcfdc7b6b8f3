#include "joblog/analysis/ledger.h"

#include <stdlib.h>

enum { MANY_FILES = 100 };

static void offer(struct finding_place *places, size_t *count, struct finding_place place)
{
    size_t at = *count;

    while (at > 0 && place.seconds > places[at - 1].seconds)
        at--;
    if (at == FINDING_PLACES)
        return;

    *count += *count < FINDING_PLACES;
    memmove(&places[at + 1], &places[at], (*count - 1 - at) * sizeof place);
    places[at] = place;
}

void ledger_charge_folder(struct ledger *ledger, enum rule_id rule, const struct folder_use *folder,
                          struct charge charge)
{
    struct charge *total = &ledger->accounts[rule].total;

    if (!(charge.seconds > 0))
        return;

    total->seconds += charge.seconds;
    total->calls += charge.calls;
    total->amount += charge.amount;
    total->places += charge.places;
    ledger->folder_seconds[folder->index][rule] += charge.seconds;
}

void ledger_charge_file(struct ledger *ledger, enum rule_id rule, const struct file_use *file,
                        struct charge charge)
{
    struct account *account = &ledger->accounts[rule];
    struct finding_place place = {file->path, charge.seconds};

    if (!(charge.seconds > 0))
        return;

    /* A file's charges come together, so it is either listed already or was the least. */
    charge.places = account->last != file;
    place.seconds += account->last == file ? account->last_seconds : 0;
    account->last = file;
    account->last_seconds = place.seconds;
    for (size_t i = 0; i < account->file_count; i++)
        if (account->files[i].path == file->path)
            memmove(&account->files[i], &account->files[i + 1],
                    (--account->file_count - i) * sizeof place);

    offer(account->files, &account->file_count, place);
    if (account->files[0].path == file->path)
        account->costliest = file;
    ledger_charge_folder(ledger, rule, file->folder, charge);
}

size_t ledger_places(const struct ledger *ledger, enum rule_id rule,
                     struct finding_place places[FINDING_PLACES])
{
    const struct account *account = &ledger->accounts[rule];
    double in_files = 0;
    size_t count = 0;

    for (size_t i = 0; i < account->file_count; i++)
        in_files += account->files[i].seconds;
    if (in_files >= account->total.seconds / 2) {
        memcpy(places, account->files, sizeof account->files);
        return account->file_count;
    }

    for (const struct folder_use *folder = ledger->usage->folders; folder; folder = folder->next) {
        double seconds = ledger->folder_seconds[folder->index][rule];

        if (seconds > 0)
            offer(places, &count, (struct finding_place){folder->path, seconds});
    }
    return count;
}

bool ledger_fill(struct ledger *ledger, const struct usage *usage)
{
    uint64_t small_files = 0;

    *ledger = (struct ledger){
        .usage = usage,
        .folder_seconds = calloc(usage->folder_count + 1, sizeof *ledger->folder_seconds),
        .small_files = calloc(usage->folder_count + 1, sizeof *ledger->small_files),
    };
    if (!ledger->folder_seconds || !ledger->small_files)
        return false;

    for (const struct file_use *file = usage->files; file; file = file->next) {
        uint64_t count = small_files_in(file);

        ledger->small_files[file->folder->index] += count;
        small_files += count;
    }
    ledger->has_many_small_files = small_files >= MANY_FILES;

    for (const struct file_use *file = usage->files; file; file = file->next)
        blame_file(ledger, file);
    for (const struct folder_use *folder = usage->folders; folder; folder = folder->next)
        blame_folder(ledger, folder);
    return true;
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->folder_seconds);
    free(ledger->small_files);
}
