#include "io_probes/calls/mapping.h"

#include "base/arena.h"
#include "base/pages.h"
#include "config/code_paths.h"
#include "config/system_paths.h"
#include "io_probes/calls/count.h"
#include "io_probes/kernel/counts.h"
#include "io_probes/kernel/ledger.h"
#include "io_probes/life/blind_spot.h"
#include "io_probes/ring/raw.h"
#include "io_probes/subject.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* MOST_MAPPINGS is the kernel's usual limit. */
enum { MOST_MAPPINGS = 1 << 16, NAME_ROOM = 464 };

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t counted; /* bytes that are present, and are not to count again */
    struct stats_node *node;
    uint64_t stamp;
    struct mapping *next_spare;
    bool copies_on_write;
    char name[NAME_ROOM]; /* for a forked child, which lacks the node; "" if it doesn't fit */
};

/* Guarded by their lock. The kernel hands out addresses downwards, so the highest come first. No
 * memory of the table is ever unmapped, since it is also searched without the lock, and a fork may
 * catch another thread in the middle of a change. */
static PER_PROCESS struct mapping **mappings;
static PER_PROCESS size_t count;
static PER_PROCESS uint64_t changes; /* odd while the lock is held */
static PER_PROCESS struct mapping *spares;
static PER_PROCESS struct arena memory;
static int pagemap = -1; /* open until the lock is released */

static bool take_table(void)
{
    if (runtime_in_vfork_child())
        return false;

    lock_take(&spool.life->mapping);
    __atomic_store_n(&changes, changes | 1, __ATOMIC_SEQ_CST);
    return true;
}

static void release_table(void)
{
    if (pagemap >= 0)
        SYSCALL(close, pagemap);
    pagemap = -1;
    ledger_set(LEDGER_MAPPINGS, count);
    PUBLISH(changes, changes + 1);
    lock_release(&spool.life->mapping);
}

static uint64_t end_of(const void *address, size_t size)
{
    uint64_t page_size = getauxval(AT_PAGESZ);

    return (uintptr_t)address + (size + page_size - 1) / page_size * page_size;
}

/* The table. */

/* The index of the first mapping that starts below `end`. */
static size_t first_below(uint64_t end)
{
    size_t low = 0;

    for (size_t high = FOLLOW(count); low < high;) {
        size_t middle = (low + high) / 2;

        if (FOLLOW(mappings[middle])->start < end)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The mapping that starts below an address and ends above it, or NULL. */
static struct mapping *mapping_across(uint64_t address)
{
    size_t at = first_below(address);

    return at < count && mappings[at]->end > address ? mappings[at] : NULL;
}

static struct mapping *copy_of(const struct mapping *original)
{
    struct mapping *copy = spares ? spares : arena_allocate(&memory, sizeof *copy);

    if (copy) {
        spares = copy->next_spare;
        *copy = *original;
    }
    return copy;
}

static void give_back(struct mapping *mapping)
{
    mapping->next_spare = spares;
    spares = mapping;
}

/* A mapping may be NULL, for lack of memory. */
static void insert(struct mapping *mapping)
{
    if (!mappings)
        mappings = pages_keep(MOST_MAPPINGS * sizeof(struct mapping *));
    if (!mapping || !mappings || count == MOST_MAPPINGS) {
        blind_spot_here(BLIND_MAPPINGS_AT);
        if (mapping)
            give_back(mapping);
        return;
    }

    size_t at = first_below(mapping->start);

    for (size_t i = count; i > at; i--)
        PUBLISH(mappings[i], mappings[i - 1]);
    PUBLISH(mappings[at], mapping);
    PUBLISH(count, count + 1);
}

static struct mapping *take_out(size_t at)
{
    struct mapping *mapping = mappings[at];

    for (; at + 1 < count; at++)
        PUBLISH(mappings[at], mappings[at + 1]);
    PUBLISH(count, count - 1);
    return mapping;
}

/* Counting. */

/* -1 if it can't be told. */
static int64_t try_present_in(const struct mapping *mapping, uint64_t start, uint64_t end)
{
    if (pagemap < 0 && !subject_may_forbid_calls())
        pagemap = subject_open_pagemap();
    if (pagemap < 0)
        return -1;

    const char *path = subject_place(AT_FDCWD, mapping->name).name;

    return kernel_present_bytes(pagemap, start, kernel_end_within_file(path, start, end));
}

static uint64_t present_in(const struct mapping *mapping, uint64_t start, uint64_t end)
{
    int64_t bytes = try_present_in(mapping, start, end);

    if (bytes < 0)
        blind_spot_here(BLIND_MAPPINGS_AT);
    return (uint64_t)MAX(bytes, 0);
}

static void name_again(struct mapping *mapping)
{
    struct stats_lane *lane = runtime_enter();

    if (!lane)
        return;

    mapping->node =
        *mapping->name ? record_of_path(lane, LAYER_POSIX, AT_FDCWD, mapping->name, -1) : NULL;
    mapping->stamp = ~lane->generation;
    stats_lane_leave(lane);
    if (!*mapping->name)
        blind_spot_here(BLIND_MAPPINGS_AT);
}

static void add_to_record(struct stats_node *node, uint64_t stamp, unsigned place, uint64_t amount)
{
    struct stats_update update;

    if (!is_record(node) || !record_update_begin(&update, node, stamp))
        return;

    if (stats_update_reach(&update, place)) {
        posix_note_alignments(&update);
        stats_add(&update, place, amount);
    }
    record_update_end(&update);
}

/* Counts the pages of a part of a mapping that are new, and takes all of them to be gone. Gives how
 * many bytes were present. */
static uint64_t count_pages(struct mapping *mapping, uint64_t start, uint64_t end)
{
    uint64_t present = present_in(mapping, start, end);
    uint64_t again = MIN(present, mapping->counted);

    mapping->counted -= again;
    if (present == again)
        return present;

    if (mapping->stamp != current_stamp())
        name_again(mapping);
    add_to_record(mapping->node, mapping->stamp, POSIX_MAPPED_BYTES_TOUCHED_AT, present - again);
    return present;
}

/* Following the program's changes. */

/* Makes `address` the border between two mappings, if it lies inside one. */
static void split_at(uint64_t address)
{
    struct mapping *lower = mapping_across(address);

    if (!lower)
        return;

    struct mapping *upper = copy_of(lower);

    lower->end = address;
    if (upper) {
        upper->start = address;
        upper->counted = lower->counted ? present_in(upper, address, upper->end) : 0;
        upper->counted = MIN(upper->counted, lower->counted);
        lower->counted -= upper->counted;
    }
    insert(upper);
}

/* Counts what has been touched so far in a mapping that stays. */
static void settle(struct mapping *mapping)
{
    mapping->counted = count_pages(mapping, mapping->start, mapping->end);
}

/* As split_at, before the kernel cuts a mapping there. It drops a huge page whole, so the rest of
 * one is counted now. */
static void cut_at(uint64_t address)
{
    uint64_t huge = getauxval(AT_PAGESZ) / sizeof(uint64_t) * getauxval(AT_PAGESZ);
    const struct mapping *mapping = mapping_across(address);

    if (!mapping)
        return;

    uint64_t start = MAX(address / huge * huge, mapping->start);
    uint64_t end = MIN((address + huge - 1) / huge * huge, mapping->end);

    split_at(start);
    split_at(address);
    split_at(end);
    for (size_t at = first_below(end); at < count && mappings[at]->start >= start; at++)
        settle(mappings[at]);
}

/* With `is_lost`, they were unmapped where we couldn't see. */
static void remove_range(uint64_t start, uint64_t end, bool is_lost)
{
    void (*divide_at)(uint64_t address) = is_lost ? split_at : cut_at;

    divide_at(start);
    divide_at(end);
    for (size_t at = first_below(end); at < count && mappings[at]->start >= start;) {
        struct mapping *mapping = take_out(at);

        if (is_lost)
            blind_spot_here(BLIND_MAPPINGS_AT);
        else
            count_pages(mapping, mapping->start, mapping->end);
        give_back(mapping);
    }
}

/* Takes the table if a call on this range can succeed, and may have a mapping of ours in it.
 * Allocators make many calls that have none, and those take no lock. */
static bool take_table_for(const void *address, size_t size)
{
    uint64_t start = (uintptr_t)address;

    if (LIKELY(!LOAD(count)) || start % getauxval(AT_PAGESZ) || end_of(address, size) <= start)
        return false;

    uint64_t before = FOLLOW(changes);
    size_t at = first_below(end_of(address, size));
    bool has_one = at < FOLLOW(count) && FOLLOW(mappings[at])->end > start;

    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return (has_one || before % 2 || before != LOAD(changes)) && take_table();
}

static void forget_range(const void *address, size_t size, bool is_lost)
{
    if (take_table_for(address, size)) {
        remove_range((uintptr_t)address, end_of(address, size), is_lost);
        release_table();
    }
}

void mapping_before_unmap(const void *address, size_t size)
{
    rings_end_within(address, size);
    forget_range(address, size, false);
}

void mapping_before_map(const void *address, size_t size, int flags)
{
    if (flags & MAP_FIXED)
        mapping_before_unmap(address, size);
}

/* Processes pass data to each other through /dev/shm, as PyTorch's loaders do every batch. */
static bool is_data(const struct stats_node *node, int protection, int flags)
{
    bool is_shared_memory =
        (flags & MAP_SHARED) && (protection & PROT_WRITE) && path_is_within(node->name, "/dev/shm");

    return !is_shared_memory && !record_is_system(node) && !(protection & PROT_EXEC) &&
           !path_is_library(node->name);
}

void mapping_after_map(void *address, size_t size, int protection, int flags, int fd, long offset)
{
    forget_range(address, size, true);
    if (flags & MAP_ANONYMOUS)
        return;

    struct fd_call call = fd_call_begin(fd);

    if (!call.node) {
        ring_after_map(fd, address, offset);
        return;
    }

    add_to_record(call.node, call.stamp, POSIX_MMAPS_AT, 1);
    if (call.stamp != current_stamp() || !is_data(call.node, protection, flags))
        return;

    stacks_note_mapping(call.node, call.stamp, size);
    if (!take_table())
        return;

    static const struct mapping blank;
    struct mapping *mapping = copy_of(&blank);

    if (mapping) {
        mapping->start = (uintptr_t)address;
        mapping->end = end_of(address, size);
        mapping->node = call.node;
        mapping->stamp = call.stamp;
        mapping->copies_on_write = !(flags & MAP_SHARED) && (protection & PROT_WRITE);
        if (call.node->name_length < NAME_ROOM)
            memcpy(mapping->name, call.node->name, call.node->name_length);
    }
    insert(mapping);
    release_table();
}

void mapping_before_advice(const void *address, size_t size, int advice)
{
    bool drops_pages =
        advice == MADV_DONTNEED || advice == MADV_REMOVE || advice == ADVICE_TO_PAGE_OUT;

    if (!drops_pages || !take_table_for(address, size))
        return;

    uint64_t start = (uintptr_t)address;
    uint64_t end = end_of(address, size);

    for (size_t at = first_below(end); at < count && mappings[at]->end > start; at++)
        count_pages(mappings[at], MAX(start, mappings[at]->start), MIN(end, mappings[at]->end));
    release_table();
}

/* The pages move with a mapping, so only those that it loses are counted now. It leaves the table
 * for the length of the call, since another thread may get its addresses at once. */
struct mapping *mapping_before_remap(const void *address, size_t size, size_t new_size, int flags,
                                     const void *new_address)
{
    if (flags & MREMAP_FIXED)
        mapping_before_unmap(new_address, new_size);
    if (!new_size || !take_table_for(address, size))
        return NULL;

    uint64_t start = (uintptr_t)address;
    uint64_t kept_end = end_of(address, MIN(size, new_size));

    if (new_size < size)
        remove_range(kept_end, end_of(address, size), false);
    split_at(start);
    split_at(kept_end);

    /* What is one mapping to the kernel may be in pieces here, and goes on as one. */
    struct mapping *mapping = NULL;

    for (size_t at = first_below(kept_end); at < count && mappings[at]->start >= start;) {
        struct mapping *lower = take_out(at);

        if (mapping) {
            lower->end = mapping->end;
            lower->counted += mapping->counted;
            give_back(mapping);
        }
        mapping = lower;
    }
    release_table();
    return mapping;
}

void mapping_after_remap(struct mapping *mapping, const void *result, size_t new_size)
{
    if (!mapping || !take_table())
        return;

    if (result != MAP_FAILED) {
        mapping->start = (uintptr_t)result;
        mapping->end = end_of(result, new_size);
        remove_range(mapping->start, mapping->end, true);
    }
    insert(mapping);
    release_table();
}

void mappings_settle(void)
{
    if (!LOAD(count) || !take_table())
        return;

    for (size_t at = 0; at < count; at++)
        settle(mappings[at]);
    release_table();
}

/* A child gets the page tables only of a mapping that has pages of its own. */
static void note_inherited_pages(void)
{
    if (!LOAD(count) || !take_table())
        return;

    for (size_t at = 0; at < count; at++) {
        struct mapping *mapping = mappings[at];
        int64_t inherited =
            mapping->copies_on_write ? try_present_in(mapping, mapping->start, mapping->end) : 0;

        mapping->counted = (uint64_t)MAX(inherited, 0);
    }
    release_table();
}

void mappings_forked(void)
{
    /* Another thread may have been using these. */
    pagemap = -1;
    spares = NULL;
    memory = (struct arena){0};
    note_inherited_pages();
}

void mappings_started(void)
{
    ledger_set(LEDGER_MAPPINGS, LOAD(count));
}

void mappings_bequeath(struct buffer *copies)
{
    for (size_t at = 0; at < count; at++)
        buffer_add(copies, mappings[at], sizeof(struct mapping));
}

void mappings_inherit(const struct buffer *copies)
{
    if (!copies->size || !runtime_start() || !take_table())
        return;

    BUFFER_EACH (const struct mapping, mapping, copies)
        insert(copy_of(mapping));
    release_table();
    note_inherited_pages();
}

void mappings_free(void)
{
    arena_free(&memory);
}
