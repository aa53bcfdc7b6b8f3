#include "joblog/analysis/pairing.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/id_table.h"

#include <limits.h>
#include <stdlib.h>

/* A round puts the paths that end alike into groups. */
struct round {
    unsigned components; /* of the endings */
    bool ignores_numbers;
    struct buffer candidates[SIDES]; /* pointers to the paths that take part */
    struct buffer members[SIDES];    /* and to those of some groups */
    struct id_table groups; /* by key, a path of the first run, which leads to all others */
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The hash of what counts of a path in this round. It takes eight bytes at a time. */
static uint64_t key_of(const char *path, const struct round *round)
{
    unsigned components = round->components;
    uint64_t key = 1;
    uint64_t word = 0;

    for (const char *at = path + strlen(path); at-- > path;) {
        if (*at == '/' && --components == 0)
            break;

        if (!round->ignores_numbers || !is_digit(*at))
            word = word << CHAR_BIT | (unsigned char)*at;
        else if (!is_digit(at[1]))
            word = word << CHAR_BIT | '0';

        if (word >> (64 - CHAR_BIT)) {
            key = hash_mix(key, word);
            word = 0;
        }
    }
    return hash_mix(key, word);
}

static int by_name(const void *a, const void *b)
{
    const struct pairable *x = *(struct pairable *const *)a;
    const struct pairable *y = *(struct pairable *const *)b;
    int order = strverscmp(x->path, y->path);

    return order ? order : COMPARE(x, y);
}

static void add_path(struct buffer *list, struct pairable *path)
{
    buffer_add(list, &path, sizeof(struct pairable *));
}

/* A million look-ups would each wait for memory, so the slot of a later path is fetched meanwhile.
 */
static void look_ahead(const struct round *round, unsigned side, struct pairable *const *each)
{
    enum { AHEAD = 8 };
    const struct buffer *list = &round->candidates[side];

    if ((struct pairable *const *)(list->bytes + list->size) - each > AHEAD)
        id_table_prefetch(&round->groups, each[AHEAD]->key);
}

/* Afterwards, each group that has paths of both runs starts at a candidate with `matches`. */
static void form_groups(struct round *round)
{
    for (unsigned side = 0; side < SIDES; side++)
        BUFFER_EACH (struct pairable *, each, &round->candidates[side])
            (*each)->key = key_of((*each)->path, round);

    id_table_clear(&round->groups);
    BUFFER_EACH (struct pairable *, each, &round->candidates[0]) {
        union id_value *group = id_table_place(&round->groups, (*each)->key);

        look_ahead(round, 0, each);
        round->candidates[0].failed |= !group;
        (*each)->matches = NULL;
        if (group) {
            (*each)->next = group->pointer;
            group->pointer = *each;
        }
    }

    BUFFER_EACH (struct pairable *, each, &round->candidates[1]) {
        struct pairable *first = id_table_get(&round->groups, (*each)->key).pointer;

        look_ahead(round, 1, each);
        if (first) {
            (*each)->next = first->matches;
            first->matches = *each;
        }
    }
}

static void add_members(struct buffer members[SIDES], struct pairable *first)
{
    struct pairable *const heads[SIDES] = {first, first->matches};

    for (unsigned side = 0; side < SIDES; side++)
        for (struct pairable *each = heads[side]; each; each = each->next)
            add_path(&members[side], each);
}

static void pair_group(struct buffer members[SIDES], struct pairable *first)
{
    members[0].size = members[1].size = 0;
    add_members(members, first);
    if (members[0].size != members[1].size)
        return;

    for (unsigned side = 0; first->next && side < SIDES; side++)
        BUFFER_SORT(struct pairable *, &members[side], by_name);

    struct pairable **match = (struct pairable **)members[1].bytes;

    BUFFER_EACH (struct pairable *, each, &members[0]) {
        (*each)->twin = *match;
        (*match++)->twin = *each;
    }
}

static void drop_paired(struct buffer *candidates)
{
    struct pairable **singles = (struct pairable **)candidates->bytes;
    size_t count = 0;

    BUFFER_EACH (struct pairable *, each, candidates)
        if (!(*each)->twin)
            singles[count++] = *each;
    candidates->size = count * sizeof(struct pairable *);
}

static void pair_by_ending(struct round *round, unsigned components)
{
    round->components = components;
    form_groups(round);
    BUFFER_EACH (struct pairable *, each, &round->candidates[0])
        if ((*each)->matches)
            pair_group(round->members, *each);

    for (unsigned side = 0; side < SIDES; side++)
        drop_paired(&round->candidates[side]);
}

static void list_singles(struct round *round, struct pairable *const paths[SIDES],
                         const size_t counts[SIDES])
{
    for (unsigned side = 0; side < SIDES; side++) {
        round->candidates[side].size = 0;
        for (size_t i = 0; i < counts[side]; i++)
            if (!paths[side][i].twin)
                add_path(&round->candidates[side], &paths[side][i]);
    }
}

/* No ending pairs a path whose last component the other run lacks, so those needn't take part. */
static void drop_hopeless(struct round *round)
{
    round->components = 1;
    form_groups(round);

    round->members[0].size = round->members[1].size = 0;
    BUFFER_EACH (struct pairable *, each, &round->candidates[0])
        if ((*each)->matches)
            add_members(round->members, *each);

    for (unsigned side = 0; side < SIDES; side++) {
        round->candidates[side].size = 0;
        buffer_add(&round->candidates[side], round->members[side].bytes, round->members[side].size);
    }
}

bool pairing_find(struct pairable *const paths[SIDES], const size_t counts[SIDES])
{
    static const unsigned endings[] = {6, 4, 3, 2, 1};
    struct round round = {0};
    bool fits = true;

    for (unsigned ignores_numbers = 0; ignores_numbers <= 1; ignores_numbers++) {
        round.ignores_numbers = ignores_numbers;
        list_singles(&round, paths, counts);
        pair_by_ending(&round, UINT_MAX);

        drop_hopeless(&round);
        for (size_t i = 0; i < COUNT_OF(endings); i++)
            pair_by_ending(&round, endings[i]);
    }

    for (unsigned side = 0; side < SIDES; side++) {
        fits &= !round.candidates[side].failed && !round.members[side].failed;
        buffer_free(&round.candidates[side]);
        buffer_free(&round.members[side]);
    }
    id_table_free(&round.groups);
    return fits;
}
