#include "config/job_labels.h"

#include "base/buffer.h"
#include "base/digits.h"
#include "config/quantity.h"
#include "config/variables.h"

const char *const job_label_keys[JOB_LABELS] = {
    [LABEL_USER] = "user",
    [LABEL_JOB_NAME] = "job_name",
    [LABEL_ACCOUNT] = "account",
    [LABEL_PARTITION] = "partition",
    [LABEL_STEP] = "step",
    [LABEL_ARRAY_JOB] = "array_job",
    [LABEL_ARRAY_TASK] = "array_task",
};

enum { MOST_SOURCES = 3 };

/* Slurm's variables come first, and then those of PBS Pro, Torque and LSF. */
static const char *const sources[JOB_LABELS][MOST_SOURCES + 1] = {
    [LABEL_USER] = {"SLURM_JOB_USER", "LOGNAME", "USER"},
    [LABEL_JOB_NAME] = {"SLURM_JOB_NAME", "PBS_JOBNAME", "LSB_JOBNAME"},
    [LABEL_ACCOUNT] = {"SLURM_JOB_ACCOUNT", "PBS_ACCOUNT", "LSB_PROJECT_NAME"},
    [LABEL_PARTITION] = {"SLURM_JOB_PARTITION", "PBS_QUEUE", "LSB_QUEUE"},
    [LABEL_STEP] = {"SLURM_STEP_ID"},
    [LABEL_ARRAY_JOB] = {"SLURM_ARRAY_JOB_ID", "PBS_ARRAY_ID"},
    [LABEL_ARRAY_TASK] = {"SLURM_ARRAY_TASK_ID", "PBS_ARRAY_INDEX", "PBS_ARRAYID"},
};

static void set_label(char *label, struct span text)
{
    size_t length = MIN(text.length, LONGEST_JOB_LABEL);

    while (length > 0 && length < text.length && (text.start[length] & 0xc0) == 0x80)
        length--;
    *(char *)mempcpy(label, text.start, length) = '\0';
}

void job_labels_set(struct job_labels *labels, enum job_label label, const char *text)
{
    set_label(labels->texts[label], span_of(text));
}

static struct span take_field(struct span *text, const char *stop)
{
    struct span field = {text->start, span_until(*text, stop)};

    *text = span_after(*text, MIN(field.length + 1, text->length));
    return field;
}

/* A line is NAME:PASSWORD:UID:... The name is empty if none has the number. */
static struct span name_in_passwd(struct span lines, uint32_t uid)
{
    while (lines.length) {
        struct span line = take_field(&lines, "\n");
        struct span name = take_field(&line, ":");
        uint64_t number;

        take_field(&line, ":");
        if (quantity_whole(take_field(&line, ":"), UINT32_MAX, &number) && number == uid)
            return name;
    }
    return span_of("");
}

/* The file comes first, since the variables outlive a change of user. */
static void learn_user(char *label, uint32_t uid)
{
    struct buffer passwd = {0};

    buffer_add_file(&passwd, "/etc/passwd");

    struct span name = name_in_passwd(span_of(buffer_text(&passwd)), uid);

    if (name.length)
        set_label(label, name);
    else if (!*label)
        *put_decimal(label, uid) = '\0';
    buffer_free(&passwd);
}

/* Of the steps that srun didn't start, salloc's shell is 0xfffffffa, with or without a sign. */
static void name_step(char *label, char *const *variables)
{
    static const struct word interactive[] = {{"4294967290", 0}, {"-6", 0}, {0}};

    if (*variable_among(variables, "SLURM_JOB_ID") && !slurm_started_a_task(variables))
        set_label(label, span_of(span_find(span_of(label), interactive) ? "interactive" : "batch"));
}

void job_labels_learn(struct job_labels *labels, char *const *variables, uint32_t uid)
{
    *labels = (struct job_labels){0};

    for (enum job_label label = 0; label < JOB_LABELS; label++)
        job_labels_set(labels, label, variable_first_among(variables, sources[label]));

    learn_user(labels->texts[LABEL_USER], uid);
    name_step(labels->texts[LABEL_STEP], variables);
}
