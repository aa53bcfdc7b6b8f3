#include "joblog/index/question.h"

#include "base/human.h"
#include "base/listing.h"

#include <inttypes.h>
#include <stdio.h>

#define LOCAL_DATE(form) "strftime('" form "', start_time, 'unixepoch', 'localtime')"

/* `load` is the row that has the figures: a log's, or that of one of its mounts. */
const struct facet facets[FACETS] = {
    [BY_JOB] = {"job", "coalesce(array_job, job_id, path)", "only this job or array, by its id"},
    [BY_USER] = {"user", "user", "only this user's jobs"},
    [BY_APP] = {"app", "app", "only those of this program or script"},
    [BY_MOUNT] = {"mount", "mount", "only what they did on this mount"},
    [BY_ACCOUNT] = {"account", "account", "only those of this account"},
    [BY_PARTITION] = {"partition", "partition", "only those in this partition or queue"},
    [BY_NAME] = {"name", "job_name", "only those with this name"},
    [BY_FINDING] = {"finding", "load.finding", "only those whose costliest finding is this rule's"},
    [BY_MONTH] = {"month", LOCAL_DATE("%Y-%m"), NULL},
    [BY_DAY] = {"day", LOCAL_DATE("%Y-%m-%d"), NULL},
    [BY_LOG] = {"log", "path", NULL},
};

static bool groups_by(const struct question *question, enum facet_id facet)
{
    for (size_t i = 0; i < question->group_count; i++)
        if (question->groups[i] == facet)
            return true;
    return false;
}

void question_group_by(struct question *question, enum facet_id facet)
{
    if (!groups_by(question, facet))
        question->groups[question->group_count++] = facet;
}

bool question_is_in_time_order(const struct question *question)
{
    return groups_by(question, BY_MONTH) || groups_by(question, BY_DAY);
}

void question_free(struct question *question)
{
    for (enum facet_id facet = 0; facet < FACETS; facet++)
        buffer_free(&question->patterns[facet]);
}

/* The SQL function commonest(TEXT, WEIGHT): the text that most rows of a group have, and among
 * equals the heaviest. It is for the names of rules, which are few. */

enum { MOST_RULES = 64, RULE_ROOM = 32 };

struct vote {
    char rule[RULE_ROOM];
    uint64_t rows;
    double weight;
};

static void count_vote(sqlite3_context *context, int count, sqlite3_value **values)
{
    const char *rule = (const char *)sqlite3_value_text(values[0]);
    struct vote *votes =
        rule ? sqlite3_aggregate_context(context, MOST_RULES * sizeof *votes) : NULL;

    (void)count;
    for (struct vote *vote = votes; vote && vote < votes + MOST_RULES; vote++) {
        if (vote->rows == 0)
            snprintf(vote->rule, sizeof vote->rule, "%s", rule);
        if (strcmp(vote->rule, rule) == 0) {
            vote->rows++;
            vote->weight += sqlite3_value_double(values[1]);
            return;
        }
    }
}

static void give_commonest(sqlite3_context *context)
{
    const struct vote *votes = sqlite3_aggregate_context(context, 0);
    const struct vote *best = votes;

    if (!votes)
        return;

    for (const struct vote *vote = votes; vote < votes + MOST_RULES && vote->rows; vote++)
        if (vote->rows > best->rows || (vote->rows == best->rows && vote->weight > best->weight))
            best = vote;
    sqlite3_result_text(context, best->rule, -1, SQLITE_TRANSIENT);
}

/* The statement */

/* A job or a log is also told by its user and its application. Two users' jobs may have one id. */
static bool lists_jobs(const struct question *question)
{
    return groups_by(question, BY_JOB) || groups_by(question, BY_LOG);
}

static void add_facet(struct buffer *sql, enum facet_id facet)
{
    buffer_format(sql, "%s AS \"%s\", ", facets[facet].sql, facets[facet].name);
}

/* With one max() in the statement, SQLite takes a column that isn't grouped from the row that has
 * the maximum. So a job's application is that of its costliest log. */
static void add_columns(struct buffer *sql, const struct question *question)
{
    for (size_t i = 0; i < question->group_count; i++)
        add_facet(sql, question->groups[i]);
    for (enum facet_id facet = BY_USER; lists_jobs(question) && facet <= BY_APP; facet++)
        if (!groups_by(question, facet))
            add_facet(sql, facet);

    buffer_add_text(sql,
                    "count(DISTINCT job_key) AS jobs, count(DISTINCT id) AS logs, "
                    "total(load.io_rank_hours) AS io_rank_hours, "
                    "sum(load.bytes_read) AS bytes_read, "
                    "sum(load.bytes_written) AS bytes_written, "
                    "sum(load.metadata_calls) AS metadata_calls, "
                    "count(DISTINCT CASE WHEN is_incomplete THEN id END) AS incomplete_logs, ");
    if (!groups_by(question, BY_FINDING))
        buffer_add_text(sql, "commonest(load.finding, load.io_rank_hours) AS finding, ");
    buffer_add_text(sql, "max(load.io_rank_hours)");
}

/* A pattern also matches its own text, so a name with brackets needs no quoting. */
static void add_conditions(struct buffer *sql, const struct question *question)
{
    buffer_format(sql, " WHERE start_time >= %" PRId64,
                  question->since ? question->since : INT64_MIN);
    if (question->before)
        buffer_format(sql, " AND start_time < %" PRId64, question->before);

    for (enum facet_id facet = 0; facet < FACETS; facet++) {
        const char *column = facets[facet].sql;

        if (question->patterns[facet].size == 0)
            continue;

        buffer_add_text(sql, " AND (0");
        EACH_STRING (pattern, &question->patterns[facet]) {
            char *match =
                sqlite3_mprintf(" OR %s = %Q OR %s GLOB %Q OR %s = %Q", column, pattern, column,
                                pattern, facet == BY_JOB ? "job_id" : "NULL", pattern);

            sql->failed |= !match;
            buffer_add_text(sql, match ? match : "");
            sqlite3_free(match);
        }
        buffer_add_char(sql, ')');
    }
}

static void add_grouping(struct buffer *sql, const struct question *question)
{
    buffer_add_text(sql, lists_jobs(question) ? " GROUP BY user" : " GROUP BY NULL");
    for (size_t i = 0; i < question->group_count; i++)
        buffer_format(sql, ", %zu", i + 1);

    buffer_add_text(sql, " ORDER BY ");
    for (enum facet_id facet = BY_MONTH; facet <= BY_DAY; facet++)
        if (groups_by(question, facet))
            buffer_format(sql, "%s, ", facets[facet].name);
    buffer_add_text(sql, "io_rank_hours DESC, 1");
}

static sqlite3_stmt *prepare(struct log_index *index, const struct question *question)
{
    bool is_of_mounts = groups_by(question, BY_MOUNT) || question->patterns[BY_MOUNT].size > 0;
    struct buffer sql = {0};

    buffer_add_text(&sql, "SELECT ");
    add_columns(&sql, question);
    buffer_add_text(&sql, is_of_mounts ? " FROM mounts AS load JOIN logs ON id = load.log"
                                       : " FROM logs AS load");
    add_conditions(&sql, question);
    add_grouping(&sql, question);

    if (sql.failed || sqlite3_create_function(index->database, "commonest", 2, SQLITE_UTF8, NULL,
                                              NULL, count_vote, give_commonest) != SQLITE_OK)
        index_fail(index, "no memory for the question");

    sqlite3_stmt *statement = index_prepare(index, buffer_text(&sql));

    buffer_free(&sql);
    return statement;
}

/* The last column is only there for its effect. */
static json_object *group_of(sqlite3_stmt *statement)
{
    json_object *group = json_put_object(NULL, NULL);

    for (int column = 0; column < sqlite3_column_count(statement) - 1; column++) {
        const char *key = sqlite3_column_name(statement, column);
        int type = sqlite3_column_type(statement, column);

        if (type == SQLITE_INTEGER)
            json_put_number(group, key, sqlite3_column_int64(statement, column));
        else if (type == SQLITE_FLOAT)
            json_put_real(group, key, sqlite3_column_double(statement, column));
        else
            json_put_text(group, key, index_text(statement, column));
    }
    return group;
}

uint64_t index_answer(struct log_index *index, const struct question *question, uint64_t most,
                      group_visitor *visit, void *context)
{
    sqlite3_stmt *statement = prepare(index, question);
    uint64_t count = 0;

    for (; index_step(index, statement); count++)
        if (count < most)
            visit(context, group_of(statement));
    sqlite3_finalize(statement);
    return count;
}

void index_answer_keys(struct log_index *index, const struct question *question,
                       struct buffer *keys)
{
    sqlite3_stmt *statement = prepare(index, question);

    for (int column = 0; column < sqlite3_column_count(statement) - 1; column++)
        strings_add(keys, sqlite3_column_name(statement, column));
    sqlite3_finalize(statement);
}
