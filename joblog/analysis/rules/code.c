/* The rule on a job's code. It comes first, so that no other takes code for data. */
#include "joblog/analysis/rules/rule.h"

#include "base/human.h"

enum part { IN_MODULES, IN_THE_LOADER, IN_THE_SYSTEM };

static void charge_part(struct account *account, enum part part, const struct folder *folder,
                        struct charge charge)
{
    charge_folder(account, folder, charge);
    account->parts[part] += charge.seconds;
}

/* Each module is small, so its folder is named in its place. */
static void charge_module(struct file_bill *bill)
{
    if (!bill->file->is_code)
        return;

    double seconds = take_lowest_layer(bill, 1) + take(&bill->faulting, 1);

    charge_part(bill->account, IN_MODULES, bill->file->folder,
                (struct charge){.seconds = seconds, .calls = roles_calls(bill->totals)});
}

/* Neither devices nor what IOTREE_EXCLUDE folds are any part of starting up. */
static bool is_part_of_the_system(const struct folder *folder)
{
    return folder->is_system && folder->path[0] == '/' && !strpbrk(folder->path + 1, "/*?") &&
           strcmp(folder->path, "/dev") != 0;
}

static void charge_code_folder(struct folder_bill *bill)
{
    const struct folder *folder = bill->folder;
    const struct directory_calls *calls = folder->calls;
    struct charge charge = {folder->loss.lost, folder->is_system ? roles_calls(folder->totals) : 0,
                            .places = 1};

    charge_part(bill->account, IN_THE_LOADER, folder, (struct charge){.seconds = folder->loading});
    bill->account->siteless_seconds += folder->loading;
    if (!folder->is_code && !is_part_of_the_system(folder))
        return;

    if (calls) {
        charge.amount = calls->missing.calls;
        charge.calls += calls->missing.calls + calls_that_found(calls, CALL_LISTING) +
                        calls_that_found(calls, CALL_ACCESS);
    }

    bool is_importing = folder->is_code || loss_is_mostly_imports(&folder->loss);

    charge_part(bill->account, is_importing ? IN_MODULES : IN_THE_SYSTEM, folder, charge);
    *bill = (struct folder_bill){bill->usage, bill->account, .folder = folder};
}

static enum part costliest_part(const struct account *account)
{
    const double *parts = account->parts;

    if (parts[IN_THE_LOADER] > MAX(parts[IN_MODULES], parts[IN_THE_SYSTEM]))
        return IN_THE_LOADER;
    return parts[IN_MODULES] > parts[IN_THE_SYSTEM] ? IN_MODULES : IN_THE_SYSTEM;
}

static void explain_start_up(struct buffer *out, const struct account *account)
{
    const struct charge *total = &account->total;
    bool has_loader = account->parts[IN_THE_LOADER] >= total->seconds / 10;

    if (has_loader)
        buffer_format(out, "Finding and loading programs and libraries took %s.",
                      human_seconds(account->parts[IN_THE_LOADER]).text);
    if (account->parts[IN_THE_LOADER] < total->seconds * 9 / 10)
        buffer_format(
            out, "%s%s calls were on modules and system files, and %s found no such name.",
            has_loader ? " " : "", human_count(total->calls).text, human_count(total->amount).text);
}

static const char *advise_on_start_up(const struct account *account)
{
    static const char *const advice[] = {
        [IN_MODULES] =
            "Import less, or keep the environment on a local disk or in a container image.",
        [IN_THE_LOADER] = "Shorten LD_LIBRARY_PATH and PATH, link with -rpath, or keep libraries "
                          "on a local disk.",
        [IN_THE_SYSTEM] = "Start fewer processes, import less, or shorten search paths; "
                          "IOTREE_INCLUDE shows files."};

    return advice[costliest_part(account)];
}

static bool is_in_code(const struct sample *sample)
{
    if (sample->file)
        return sample->file->is_code;
    return sample->folder->is_code || is_part_of_the_system(sample->folder) ||
           sample->frame->is_importing;
}

static const struct rule start_up = {
    .name = "start-up",
    .message = "Start-up: loading code, and other calls in system directories",
    .cause = "loading code at start-up",
    .evidence = "",
    .least_calls = 2000,
    .has_uncounted_calls = true,
    .is_its_sample = is_in_code,
    .charge_file = charge_module,
    .charge_folder = charge_code_folder,
    .explain = explain_start_up,
    .advise = advise_on_start_up,
};

const struct rule *const code_rules[] = {&start_up, NULL};
