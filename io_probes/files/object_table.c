#include "io_probes/files/object_table.h"

#include "base/arena.h"
#include "base/hash.h"

enum { BUCKETS = 4096 };

struct entry {
    struct object_key key; /* without an owner while the entry is free */
    struct object object;
    uint64_t changes; /* odd during one */
    struct entry *next;
};

/* Lists that only grow, under the spool's lock. */
static struct entry *buckets[BUCKETS];
static struct arena memory;

static struct entry **bucket_of(struct object_key key)
{
    uint64_t hash = hash_mix(hash_mix((uintptr_t)key.owner, key.words[0]), key.words[1]);

    return &buckets[hash % BUCKETS];
}

static bool has_key(const struct entry *entry, struct object_key key)
{
    return LOAD(entry->key.words[0]) == key.words[0] && LOAD(entry->key.words[1]) == key.words[1] &&
           LOAD(entry->key.owner) == key.owner;
}

static struct entry *entry_of(struct object_key key)
{
    struct entry *entry = FOLLOW(*bucket_of(key));

    while (entry && !has_key(entry, key))
        entry = entry->next;
    return entry;
}

bool object_find(struct object_key key, struct object *found)
{
    const struct entry *entry = entry_of(key);

    if (!entry)
        return false;

    uint64_t changes = FOLLOW(entry->changes);
    bool matches = has_key(entry, key);

    *found = entry->object;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return matches && changes % 2 == 0 && changes == LOAD(entry->changes) &&
           found->stamp == current_stamp();
}

static void change(struct entry *entry, struct object_key key, const struct object *object)
{
    STORE(entry->changes, entry->changes | 1);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    entry->key = key;
    entry->object = *object;
    PUBLISH(entry->changes, entry->changes + 1);
}

static struct entry *free_entry(struct entry **bucket)
{
    struct entry *entry = *bucket;

    while (entry && entry->key.owner)
        entry = entry->next;

    if (!entry && (entry = arena_allocate(&memory, sizeof *entry))) {
        entry->next = *bucket;
        PUBLISH(*bucket, entry);
    }
    return entry;
}

void object_enter(struct object_key key, const struct object *object)
{
    spool_lock();

    struct entry *entry = entry_of(key);

    if (entry || (entry = free_entry(bucket_of(key))))
        change(entry, key, object);
    spool_unlock();
}

void object_forget(struct object_key key)
{
    if (!entry_of(key))
        return;

    spool_lock();

    struct entry *entry = entry_of(key);

    if (entry)
        change(entry, (struct object_key){0}, &(struct object){0});
    spool_unlock();
}
