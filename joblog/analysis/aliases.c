#include "joblog/analysis/aliases.h"

#include "base/escape.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"

enum { LONGEST_CHAIN = 16 };

struct alias {
    const char *target;   /* of a link */
    const char *new_name; /* NULL if there were several */
    uint64_t renamed_ns;
};

static struct alias *alias_of(struct aliases *aliases, const char *name)
{
    return id_table_item(&aliases->by_name, hash_text(0, name), &aliases->memory,
                         sizeof(struct alias));
}

static bool add_link(struct aliases *aliases, const char *name, const char *target)
{
    struct alias *alias = alias_of(aliases, name);
    struct buffer escaped = {0};

    escape_line(&escaped, target);
    if (alias && !alias->target)
        alias->target = arena_copy_string(&aliases->memory, buffer_text(&escaped));
    buffer_free(&escaped);
    return alias && alias->target;
}

static bool add_rename(struct aliases *aliases, const char *name, const char *new_name, uint64_t ns)
{
    struct alias *alias = alias_of(aliases, name);

    if (!alias)
        return false;

    if (!alias->renamed_ns && new_name)
        alias->new_name = arena_copy_string(&aliases->memory, new_name);
    else if (alias->new_name && (!new_name || strcmp(alias->new_name, new_name) != 0))
        alias->new_name = NULL;
    alias->renamed_ns = MAX(alias->renamed_ns, ns);
    return true;
}

bool aliases_add_row(struct aliases *aliases, const struct job_reader *reader,
                     const struct job_row *row, const struct role_columns *columns)
{
    const struct stats_entry *link =
        row->details ? stats_entry_child(row->details, &link_target_class) : NULL;
    uint64_t new_id = role_get(columns, row->values, ROLE_RENAMED_TO);
    uint64_t opened_ns = role_get(columns, row->values, ROLE_LAST_OPEN);
    bool was_written = role_get(columns, row->values, ROLE_BYTES_WRITTEN) > 0;

    if (!row->name)
        return true;

    /* What is only read under an old name is most likely the file that was renamed. */
    if (reader->has_renames && opened_ns && was_written) {
        union id_value *last = id_table_place(&aliases->last_opens, hash_text(0, row->name));

        if (!last)
            return false;
        last->number = MAX(last->number, opened_ns);
    }

    return (!link || add_link(aliases, row->name, link->name)) &&
           (!new_id ||
            add_rename(aliases, row->name,
                       new_id == RENAMED_TO_SEVERAL ? NULL : log_name(&reader->log, new_id),
                       role_get(columns, row->values, ROLE_LAST_RENAME)));
}

/* The first rename of the name, or of a directory above it, that came after `*ns`. It moves `*ns`
 * on to that. NULL if there is none. */
static const char *next_name(struct aliases *aliases, const char *name, uint64_t *ns)
{
    uint64_t opened_ns = id_table_get(&aliases->last_opens, hash_text(0, name)).number;
    const struct alias *first = NULL;
    const char *rest = NULL;

    for (const char *end = name; *end;) {
        end = strchrnul(end + 1, '/');

        const struct alias *alias =
            id_table_get(&aliases->by_name, hash_bytes(0, name, (size_t)(end - name))).pointer;

        if (alias && alias->new_name && alias->renamed_ns > (*ns ? *ns : opened_ns) &&
            (!first || alias->renamed_ns < first->renamed_ns))
            first = alias, rest = end;
    }
    if (!first)
        return NULL;

    struct buffer joined = {0};
    const char *next =
        *rest ? arena_copy_string(&aliases->memory, BUFFER_JOIN(&joined, first->new_name, rest))
              : first->new_name;

    buffer_free(&joined);
    *ns = first->renamed_ns;
    return next;
}

const char *aliases_last_name(struct aliases *aliases, const char *name)
{
    if (id_table_count(&aliases->by_name) == 0)
        return name;

    const struct alias *own = id_table_get(&aliases->by_name, hash_text(0, name)).pointer;
    uint64_t ns = 0;

    if (own && own->target)
        name = own->target;

    const char *next;

    for (unsigned step = 0; step < LONGEST_CHAIN && (next = next_name(aliases, name, &ns)); step++)
        name = next;
    return name;
}

void aliases_free(struct aliases *aliases)
{
    id_table_free(&aliases->by_name);
    id_table_free(&aliases->last_opens);
    arena_free(&aliases->memory);
}
