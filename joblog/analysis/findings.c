#include "joblog/analysis/findings.h"

#include "base/affix.h"
#include "base/human.h"
#include "stats/schema/families.h"

#include <stdlib.h>

static const double least_io_seconds = 0.01;

/* A finding has at least these. */
static const double least_share_of_run = 0.02;
static const double least_share_of_io = 0.05;
static const double least_seconds = 0.005;

/* If the costliest has less of what I/O cost, the bytes simply took that long to move. */
static const double least_share_of_the_first = 0.1;

/* What takes this long is told, however few the calls. */
static const double long_seconds = 1;

/* So is what takes this long and this share of the run, with a part of the usual calls. */
static const double heavy_seconds = 0.1;
static const double heavy_share = 0.1;
enum { PARTS_OF_THE_CALLS = 10 };

/* A top folder has this share of a finding's seconds. */
static const double share_of_top_folder = 0.9;

bool findings_io_matters(const struct usage *usage)
{
    return usage->lost_seconds >= least_io_seconds &&
           usage->lost_seconds >= LEAST_IO_SHARE * usage->own_seconds;
}

static bool is_a_pattern(const struct account *account)
{
    const struct rule *rule = account->rule;
    const struct charge *total = &account->total;
    uint64_t calls =
        total->calls + (rule->amount_like_a_call ? total->amount / rule->amount_like_a_call : 0);
    bool is_heavy = total->seconds >= heavy_seconds &&
                    total->seconds >= heavy_share * account->usage->own_seconds;

    return calls >= rule->least_calls || total->seconds >= long_seconds ||
           (is_heavy &&
            (rule->has_uncounted_calls || calls >= rule->least_calls / PARTS_OF_THE_CALLS));
}

bool finding_is_told(const struct account *account)
{
    const struct usage *usage = account->usage;
    double seconds = account->total.seconds;

    return findings_io_matters(usage) && seconds >= least_seconds &&
           seconds >= least_share_of_run * usage->own_seconds &&
           seconds >= least_share_of_io * usage->lost_seconds && is_a_pattern(account);
}

static bool open_accounts(struct findings *findings, struct usage *usage)
{
    const struct rule *const *lists[] = {code_rules,   storage_rules,  metadata_rules,
                                         access_rules, transfer_rules, parallel_rules};
    size_t folders = BUFFER_COUNT(struct folder *, &usage->folders);

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct rule *const *rule = lists[i]; *rule; rule++) {
            const struct account account = {
                *rule, usage, UINT64_C(1) << BUFFER_COUNT(struct account, &findings->accounts),
                .folder_seconds = arena_allocate(&usage->memory, folders * sizeof(double))};

            if (!account.folder_seconds)
                return false;
            if ((*rule)->survey)
                (*rule)->survey(usage);
            buffer_add(&findings->accounts, &account, sizeof account);
        }
    }
    return !findings->accounts.failed;
}

static void settle_file(struct findings *findings, const struct usage *usage, const struct use *top)
{
    struct file_bill bill = file_bill_of(usage, top);

    BUFFER_EACH (struct account, account, &findings->accounts) {
        bill.account = account;
        if (account->rule->charge_file)
            account->rule->charge_file(&bill);
    }
}

static void settle_folder(struct findings *findings, const struct usage *usage,
                          const struct folder *folder)
{
    struct folder_bill bill = folder_bill_of(usage, folder);

    BUFFER_EACH (struct account, account, &findings->accounts) {
        bill.account = account;
        if (account->rule->charge_folder)
            account->rule->charge_folder(&bill);
    }
}

static double seconds_under(const struct account *account, const char *top)
{
    double seconds = 0;

    BUFFER_EACH (struct folder *, folder, &account->usage->folders)
        if (account->folder_seconds[(*folder)->index] > 0 && path_is_within((*folder)->path, top))
            seconds += account->folder_seconds[(*folder)->index];
    return seconds;
}

/* A data set of many directories is named by the one that holds them, unless that is the root. */
static void name_top_folder(struct account *account, struct arena *memory)
{
    double wanted = share_of_top_folder * account->total.seconds;
    char *top = account->place_count > 1 && account->places->seconds < account->total.seconds / 2
                    ? arena_copy_string(memory, account->places->path)
                    : NULL;

    for (char *end = top ? strchr(top, '\0') : NULL; end && end > top; end = strrchr(top, '/')) {
        *end = '\0';

        double seconds = seconds_under(account, top);

        if (seconds >= wanted) {
            account->places[0] = (struct place){top, seconds};
            account->place_count = 1;
            return;
        }
    }
}

/* If no few files stand out, their directories are named instead. */
static void choose_places(struct account *account, struct arena *memory)
{
    double in_files = 0;

    for (size_t i = 0; i < account->place_count; i++)
        in_files += account->places[i].seconds;
    if (in_files >= account->total.seconds / 2)
        return;

    account->place_count = 0;
    BUFFER_EACH (struct folder *, folder, &account->usage->folders)
        if (account->folder_seconds[(*folder)->index] > 0)
            account_offer(account, (struct place){(*folder)->path,
                                                  account->folder_seconds[(*folder)->index]});
    name_top_folder(account, memory);
}

static int costliest_first(const void *a, const void *b)
{
    double x = (*(struct account *const *)a)->total.seconds;
    double y = (*(struct account *const *)b)->total.seconds;

    return COMPARE(y, x);
}

bool findings_make(struct findings *findings, struct usage *usage)
{
    if (!open_accounts(findings, usage))
        return false;

    BUFFER_EACH (struct file *, file, &usage->files)
        EACH_USE (use, *file)
            if (use->is_top)
                settle_file(findings, usage, use);
    BUFFER_EACH (struct folder *, folder, &usage->folders)
        settle_folder(findings, usage, *folder);

    BUFFER_EACH (struct account, account, &findings->accounts) {
        if (finding_is_told(account)) {
            choose_places(account, &usage->memory);
            buffer_add(&findings->told, &account, sizeof(struct account *));
        }
    }
    BUFFER_SORT(struct account *, &findings->told, costliest_first);
    if (findings->told.size > 0 && (*(struct account **)findings->told.bytes)->total.seconds <
                                       least_share_of_the_first * usage->lost_seconds)
        findings->told.size = 0;
    return !findings->told.failed;
}

void findings_free(struct findings *findings)
{
    buffer_free(&findings->accounts);
    buffer_free(&findings->told);
}

static struct human figure(const struct charge *total, char letter)
{
    uint64_t calls = total->calls ? total->calls : 1;

    switch (letter) {
    case 'c':
        return human_count(total->calls);
    case 'p':
        return human_count(total->places);
    case 's':
        return total->places == 1 ? (struct human){""} : (struct human){"s"};
    case 'y':
        return total->places == 1 ? (struct human){"y"} : (struct human){"ies"};
    case 'n':
        return human_count(total->amount);
    case 'b':
        return human_bytes(total->amount);
    case 'e':
        return human_bytes(total->amount / calls);
    default:
        return human_seconds(total->seconds / (double)calls);
    }
}

void finding_add_evidence(struct buffer *out, const struct account *account)
{
    for (const char *at = account->rule->evidence; *at; at++) {
        if (*at == '%')
            buffer_add_text(out, figure(&account->total, *++at).text);
        else
            buffer_add_char(out, *at);
    }

    if (account->rule->explain)
        account->rule->explain(out, account);
}

const char *finding_advice(const struct account *account)
{
    const char *fitting = account->rule->advise ? account->rule->advise(account) : NULL;

    return fitting ? fitting : account->rule->advice;
}

static bool is_of_its_calls(const struct account *account, const struct sample *sample)
{
    const struct rule *rule = account->rule;
    bool is_transfer = sample->kind == CALL_READ || sample->kind == CALL_WRITE;

    if (rule->is_its_sample)
        return rule->is_its_sample(sample);
    if (!(rule->calls >> sample->kind & 1) ||
        (is_transfer && rule->largest_call && sample->size_bin > size_bin(rule->largest_call)))
        return false;
    return sample->file ? sample->file->rules & account->bit
                        : account->folder_seconds[sample->folder->index] > 0;
}

/* A mapping took no time itself, and stands for its file's page faults. */
double finding_weight_of(const struct sample *sample, const void *account)
{
    if (!sample->folder || !is_of_its_calls(account, sample))
        return 0;
    if (sample->kind == CALL_MAP)
        return sample->file ? sample->file->faulting : (double)sample->count;
    return sample_lost_seconds(sample);
}

double finding_sited_seconds(const struct account *account)
{
    return account->total.seconds - account->siteless_seconds;
}

void finding_list_sites(struct buffer *list, const struct account *account,
                        const struct sites *sites)
{
    double weight = sites_rank(list, sites, finding_weight_of, account);

    BUFFER_EACH (struct site, site, list)
        site->weight *= finding_sited_seconds(account) / weight;
}
