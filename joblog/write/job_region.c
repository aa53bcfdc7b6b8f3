#include "joblog/write/job_region.h"

#include "base/affix.h"
#include "base/clock.h"
#include "base/escape.h"

#include <stdbool.h>
#include <string.h>

static const char decimal_digits[] = "0123456789";
static const char base58_digits[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/* U+0192, the hooked f. Flux prints a plain one where the locale lacks it. */
static const char flux_mark[] = "\xc6\x92";

static int64_t leading_number(const char *text, const char *digits, int64_t fallback)
{
    size_t length = strspn(text, digits);
    int64_t base = (int64_t)strlen(digits);
    int64_t number = 0;

    for (size_t i = 0; i < length; i++)
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, strchr(digits, text[i]) - digits, &number))
            return fallback;
    return length ? number : fallback;
}

static int64_t flux_number(const char *text, int64_t fallback)
{
    bool whole = text[strspn(text, base58_digits)] == '\0';

    return whole ? leading_number(text, base58_digits, fallback) : fallback;
}

int64_t job_id_number(const char *spelled, int64_t fallback)
{
    if (!spelled)
        return fallback;
    if (starts_with(spelled, flux_mark))
        return flux_number(spelled + strlen(flux_mark), fallback);
    if (spelled[0] == 'f')
        return flux_number(spelled + 1, fallback);
    return leading_number(spelled, decimal_digits, fallback);
}

enum {
    TEXT_ROOM = JOB_REGION_ROOM - 7 * sizeof(int64_t) - JOB_METADATA_ROOM - 1,
    MOUNTS_ROOM = TEXT_ROOM - 512, /* the command always gets the rest */
    LONGEST_METADATA_VALUE = 256,
};

/* The release whose counters ours match. Tools compare it with Darshan's own numbers. */
#define DARSHAN_RELEASE "3.5.0"

static const char cut_mark[] = "<TRUNCATED>";

/* Darshan's readers lose the command of a log without mounts. */
static const char default_mounts[] = "\nunknown\t/";

/* Escapes text into at most `room` bytes, and cuts it only between characters. */
static void add_fitted(struct buffer *out, const char *text, size_t room)
{
    size_t start = out->size;

    escape_line(out, text);
    if (out->size - start <= room)
        return;

    out->size = start + room - strlen(cut_mark);
    while ((out->bytes[out->size] & 0xc0) == 0x80)
        out->size--;
    buffer_add_text(out, cut_mark);
}

/* Readers end a mount's field at white space. What is left is still a prefix of its files' names,
 * which an escaped space would not be. */
static void add_mount_field(struct buffer *out, char separator, const char *text,
                            const char *fallback)
{
    buffer_add_char(out, separator);

    size_t start = out->size;

    escape_line(out, *text && *text != ' ' ? text : fallback);
    if (!out->failed)
        out->size = start + strcspn(buffer_text(out) + start, " ");
}

static bool has_line(const char *lines, size_t size, const char *line, size_t length)
{
    for (size_t at = 0; at + length <= size; at += 1 + strcspn(lines + at + 1, "\n"))
        if (memcmp(lines + at, line, length) == 0 && lines[at + length] == '\n')
            return true;
    return false;
}

void job_tally_add_mount(struct job_tally *tally, const char *path, const char *type)
{
    struct buffer *mounts = &tally->mounts;
    size_t held = mounts->size;

    if (path[0] != '/')
        return;

    add_mount_field(mounts, '\n', type, "unknown");
    add_mount_field(mounts, '\t', path, "/");

    const char *lines = buffer_text(mounts);

    if (mounts->failed || mounts->size > MOUNTS_ROOM ||
        has_line(lines, held, lines + held, mounts->size - held))
        mounts->size = held;
}

static void add_text_key(struct buffer *out, const char *key, const char *value, size_t longest)
{
    if (!value || !*value)
        return;

    BUFFER_JOIN(out, key, "=");
    add_fitted(out, value, longest);
    buffer_add_char(out, '\n');
}

static void add_count_key(struct buffer *out, const char *key, uint64_t count)
{
    if (count == 0)
        return;

    BUFFER_JOIN(out, key, "=");
    buffer_add_unsigned(out, count);
    buffer_add_char(out, '\n');
}

static void add_keys(const struct job_facts *facts, const struct job_tally *tally, size_t longest,
                     struct buffer *out)
{
    add_text_key(out, "lib_ver", DARSHAN_RELEASE, longest);
    add_text_key(out, JOB_KEY_RELEASE, IOTREE_VERSION, longest);
    add_text_key(out, JOB_KEY_SPELLED_ID, facts->job_id, longest);
    add_text_key(out, "unprobed", facts->unprobed, longest);
    add_count_key(out, JOB_KEY_PARTIAL_JOB, facts->is_partial_job ? facts->key : 0);
    add_count_key(out, JOB_KEY_EPOCH, facts->epoch);
    add_text_key(out, JOB_KEY_EPOCH_NAME, facts->epoch_name, longest);
    add_text_key(out, "h", facts->unprobed ? NULL : facts->hints, longest);
    add_count_key(out, "missed_calls", tally->missed_calls);
    add_count_key(out, "folded_calls", tally->folded_calls);
    add_count_key(out, JOB_KEY_UNTRACED, tally->untraced_calls);

    /* Escaping may lengthen a label, which must still be one when it is read back. */
    for (int label = 0; label < JOB_LABELS; label++)
        add_text_key(out, job_label_keys[label], facts->labels.texts[label], LONGEST_JOB_LABEL);
}

/* No key is ever left out: the longest values are cut until all fit, with a NUL after them. They
 * do fit once no value is longer than a label. */
static void add_metadata(const struct job_facts *facts, const struct job_tally *tally,
                         struct buffer *out)
{
    size_t start = out->size;
    size_t end = start + JOB_METADATA_ROOM;

    for (size_t longest = LONGEST_METADATA_VALUE; longest >= LONGEST_JOB_LABEL; longest--) {
        out->size = start;
        add_keys(facts, tally, longest, out);
        if (out->size < end)
            break;
    }

    out->failed |= out->size >= end;
    while (out->size < end && !out->failed)
        buffer_add_char(out, '\0');
}

void job_region_encode(const struct job_facts *facts, const struct job_tally *tally,
                       struct buffer *out)
{
    uint64_t start = facts->start_unix_ns;
    uint64_t end = facts->end_unix_ns > start ? facts->end_unix_ns : start;
    const int64_t numbers[] = {
        facts->uid,
        (int64_t)(start / NS_PER_SECOND),
        (int64_t)(start % NS_PER_SECOND),
        (int64_t)(end / NS_PER_SECOND),
        (int64_t)(end % NS_PER_SECOND),
        tally->ranks > 0 ? tally->ranks : 1,
        job_id_number(facts->job_id, facts->pid),
    };
    const char *mounts = tally->mounts.size ? tally->mounts.bytes : default_mounts;
    size_t mounts_size = tally->mounts.size ? tally->mounts.size : strlen(default_mounts);

    buffer_add(out, numbers, sizeof numbers);
    add_metadata(facts, tally, out);
    add_fitted(out, facts->command, TEXT_ROOM - mounts_size);
    buffer_add(out, mounts, mounts_size);
    buffer_add_char(out, '\0');
    out->failed |= tally->mounts.failed;
}
