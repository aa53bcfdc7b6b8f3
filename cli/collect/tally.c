#include "cli/collect/tally.h"

#include "base/hash.h"
#include "cli/collect/message.h"

#include <stdlib.h>

const struct family_form family_forms[FAMILIES] = {
    [USER_LOADS] = {{"user", "app", "mount"}, LIVE_LOAD_COUNTERS_COUNT},
    [USER_STALLS] = {{"user", "app"}, 1},
    [HOST_LOADS] = {{"host"}, LIVE_LOAD_COUNTERS_COUNT},
    [HOST_STALLS] = {{"host"}, 1},
    [LATENCIES] = {{"mount"}, MOUNT_VALUES - LIVE_LOAD_COUNTERS_COUNT},
    [JOB_LOADS] = {{"mount"}, LIVE_LOAD_COUNTERS_COUNT},
};

static const char *const overflow[MOST_KEYS] = {LIVE_OTHERS, LIVE_OTHERS, LIVE_OTHERS};

static uint64_t key_of(const struct family_form *form, const char *const *labels)
{
    uint64_t key = 0;

    for (size_t i = 0; form->keys[i]; i++)
        key = hash_text(key, labels[i]);
    return key;
}

/* The room that a tally's values and labels take together. */
static size_t contents_size(const struct family_form *form, const char *const *labels)
{
    size_t size = form->width * sizeof(uint64_t);

    for (size_t i = 0; form->keys[i]; i++)
        size += strlen(labels[i]) + 1;
    return size;
}

static void place_contents(struct tally *tally, const struct family_form *form,
                           const char *const *labels, void *room)
{
    char *text = (char *)room + form->width * sizeof(uint64_t);

    tally->values = room;
    for (size_t i = 0; form->keys[i]; i++) {
        tally->labels[i] = text;
        text = stpcpy(text, labels[i]) + 1;
    }
}

static struct tally *create(struct tally_table *table, const char *const *labels, uint64_t now_ns)
{
    const struct family_form *form = &family_forms[table->family];
    struct tally *tally = calloc(1, sizeof *tally + contents_size(form, labels));
    uint64_t key = key_of(form, labels);
    union id_value *place = tally ? id_table_place(&table->by_key, key) : NULL;

    if (!place) {
        free(tally);
        return NULL;
    }

    tally->key = key;
    tally->born_ns = now_ns;
    place_contents(tally, form, labels, tally + 1);
    ucs_list_add_tail(&table->tallies, &tally->link);
    return place->pointer = tally;
}

static struct tally *find(const struct tally_table *table, const char *const *labels)
{
    return id_table_get(&table->by_key, key_of(&family_forms[table->family], labels)).pointer;
}

static bool make_room(struct tally_table *table, const struct tally_rules *rules)
{
    uint64_t spared = key_of(&family_forms[table->family], overflow);
    struct tally *tally;

    if (id_table_count(&table->by_key) - (find(table, overflow) != NULL) < rules->most)
        return true;

    ucs_list_for_each (tally, &table->tallies, link) {
        if (tally->key == spared)
            continue;
        if (rules->now_ns - tally->heard_ns <= rules->idle_ns)
            return false;

        id_table_remove(&table->by_key, tally->key);
        ucs_list_del(&tally->link);
        free(tally);
        return true;
    }
    return false;
}

bool tally_add(struct tally_table *table, const char *const *labels, const uint64_t *row,
               const struct tally_rules *rules)
{
    struct tally *tally = find(table, labels);

    if (!tally && !make_room(table, rules)) {
        ++*rules->folded;
        labels = overflow;
        tally = find(table, labels);
    }
    if (!tally && !(tally = create(table, labels, rules->now_ns)))
        return false;

    for (size_t i = 0; i < family_forms[table->family].width; i++)
        tally->values[i] = sum_or_most(tally->values[i], row[i]);
    tally->heard_ns = rules->now_ns;
    ucs_list_del(&tally->link);
    ucs_list_add_tail(&table->tallies, &tally->link);
    return true;
}

void tally_table_start(struct tally_table *table, enum family family)
{
    *table = (struct tally_table){.family = family};
    ucs_list_head_init(&table->tallies);
}

void tally_table_free(struct tally_table *table)
{
    struct tally *tally;
    struct tally *next;

    ucs_list_for_each_safe (tally, next, &table->tallies, link)
        free(tally);
    id_table_free(&table->by_key);
}

bool tally_table_copy(const struct tally_table *table, struct tally_list *list,
                      struct arena *memory)
{
    const struct family_form *form = &family_forms[table->family];
    struct tally *tally;

    *list = (struct tally_list){
        arena_allocate(memory, id_table_count(&table->by_key) * sizeof *tally), 0};
    ucs_list_for_each (tally, &table->tallies, link) {
        void *room = arena_allocate(memory, contents_size(form, tally->labels));

        if (!room || !list->items)
            return false;

        struct tally *copy = &list->items[list->count++];

        copy->born_ns = tally->born_ns;
        place_contents(copy, form, tally->labels,
                       memcpy(room, tally->values, form->width * sizeof *tally->values));
    }
    return true;
}
