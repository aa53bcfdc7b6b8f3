#include "joblog/analysis/findings.h"

#include "base/human.h"

#include <stdlib.h>

static const double least_io_seconds = 0.01;

/* A finding has at least these. */
static const double least_share_of_run = 0.02;
static const double least_share_of_io = 0.05;
static const double least_seconds = 0.005;

/* What takes this long is told, however few the calls. */
static const double long_seconds = 1;

bool findings_io_matters(const struct usage *usage)
{
    return !usage->is_io_hidden && usage->io_seconds >= least_io_seconds &&
           usage->io_seconds >= LEAST_IO_SHARE * usage->run_seconds;
}

bool finding_is_told(const struct account *account)
{
    const struct usage *usage = account->usage;
    const struct rule *rule = account->rule;
    const struct charge *total = &account->total;
    uint64_t calls =
        total->calls + (rule->amount_like_a_call ? total->amount / rule->amount_like_a_call : 0);

    return findings_io_matters(usage) && total->seconds >= least_seconds &&
           total->seconds >= least_share_of_run * usage->run_seconds &&
           total->seconds >= least_share_of_io * usage->io_seconds &&
           (calls >= rule->least_calls || total->seconds >= long_seconds);
}

static bool open_accounts(struct findings *findings, struct usage *usage)
{
    const struct rule *const *lists[] = {storage_rules, metadata_rules, transfer_rules,
                                         parallel_rules};
    size_t folders = BUFFER_COUNT(struct folder *, &usage->folders);

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct rule *const *rule = lists[i]; *rule; rule++) {
            const struct account account = {
                *rule, usage,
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

static void settle_file(struct findings *findings, struct file_bill bill)
{
    BUFFER_EACH (struct account, account, &findings->accounts) {
        bill.account = account;
        if (account->rule->charge_file)
            account->rule->charge_file(&bill);
    }
}

static void settle_folder(struct findings *findings, struct folder_bill bill)
{
    BUFFER_EACH (struct account, account, &findings->accounts) {
        bill.account = account;
        if (account->rule->charge_folder)
            account->rule->charge_folder(&bill);
    }
}

/* If no few files stand out, their directories are named instead. */
static void choose_places(struct account *account)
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
                settle_file(findings, file_bill_of(usage, use));
    BUFFER_EACH (struct folder *, folder, &usage->folders)
        settle_folder(findings, folder_bill_of(usage, *folder));

    BUFFER_EACH (struct account, account, &findings->accounts) {
        if (finding_is_told(account)) {
            choose_places(account);
            buffer_add(&findings->told, &account, sizeof(struct account *));
        }
    }
    BUFFER_SORT(struct account *, &findings->told, costliest_first);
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
