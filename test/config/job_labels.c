#include "config/job_labels.h"

#include "test/unit.h"

#include <string.h>

/* No /etc/passwd has it. */
#define STRANGER 4000000123U

#define LEARN(uid, ...) learn(uid, (char *[]){__VA_ARGS__, NULL})

static struct job_labels labels;

static const char *label(enum job_label which)
{
    return labels.texts[which];
}

static void learn(uint32_t uid, char **variables)
{
    memset(&labels, 'x', sizeof labels);
    job_labels_learn(&labels, variables, uid);
}

TEST(slurm_tells_every_label)
{
    LEARN(STRANGER, "SLURM_JOB_USER=ada", "SLURM_JOB_NAME=a=b c", "SLURM_JOB_ACCOUNT=physics",
          "SLURM_JOB_PARTITION=gpu", "SLURM_JOB_ID=12", "SLURM_STEP_ID=0", "SLURM_ARRAY_JOB_ID=10",
          "SLURM_ARRAY_TASK_ID=2", "ENVIRONMENT=BATCH", "PBS_JOBNAME=other");

    CHECK_TEXT(label(LABEL_USER), "ada");
    CHECK_TEXT(label(LABEL_JOB_NAME), "a=b c");
    CHECK_TEXT(label(LABEL_ACCOUNT), "physics");
    CHECK_TEXT(label(LABEL_PARTITION), "gpu");
    CHECK_TEXT(label(LABEL_STEP), "0");
    CHECK_TEXT(label(LABEL_ARRAY_JOB), "10");
    CHECK_TEXT(label(LABEL_ARRAY_TASK), "2");
}

TEST(other_schedulers_tell_theirs)
{
    LEARN(0, "PBS_JOBNAME=solve", "PBS_QUEUE=long", "PBS_ARRAY_ID=7[].pbs", "PBS_ARRAY_INDEX=3");
    CHECK_TEXT(label(LABEL_JOB_NAME), "solve");
    CHECK_TEXT(label(LABEL_PARTITION), "long");
    CHECK_TEXT(label(LABEL_ARRAY_JOB), "7[].pbs");
    CHECK_TEXT(label(LABEL_ARRAY_TASK), "3");

    LEARN(0, "SLURM_JOB_NAME=", "LSB_JOBNAME=mesh", "LSB_PROJECT_NAME=cfd");
    CHECK_TEXT(label(LABEL_JOB_NAME), "mesh");
    CHECK_TEXT(label(LABEL_ACCOUNT), "cfd");
}

TEST(outside_a_scheduler_there_is_only_the_user)
{
    LEARN(0, "ENVIRONMENT=BATCH");
    CHECK_TEXT(label(LABEL_USER), "root");
    for (int which = LABEL_USER + 1; which < JOB_LABELS; which++)
        CHECK_TEXT(label(which), "");
}

TEST(user_is_that_of_the_password_file_or_else_of_a_variable_or_else_a_number)
{
    LEARN(0, "SLURM_JOB_USER=ada", "LOGNAME=ada");
    CHECK_TEXT(label(LABEL_USER), "root");
    LEARN(STRANGER, "USER=other", "LOGNAME=ada");
    CHECK_TEXT(label(LABEL_USER), "ada");
    LEARN(STRANGER, "LOGNAME=");
    CHECK_TEXT(label(LABEL_USER), "4000000123");
}

TEST(steps_that_srun_did_not_start_have_names)
{
    LEARN(0, "SLURM_JOB_ID=1", "ENVIRONMENT=BATCH");
    CHECK_TEXT(label(LABEL_STEP), "batch");
    LEARN(0, "SLURM_JOB_ID=1", "SLURM_STEP_ID=-5");
    CHECK_TEXT(label(LABEL_STEP), "batch");
    LEARN(0, "SLURM_JOB_ID=1", "SLURM_STEP_ID=4294967290");
    CHECK_TEXT(label(LABEL_STEP), "interactive");
    LEARN(0, "SLURM_JOB_ID=1", "SLURM_STEP_ID=-6");
    CHECK_TEXT(label(LABEL_STEP), "interactive");
    LEARN(0, "SLURM_JOB_ID=1");
    CHECK_TEXT(label(LABEL_STEP), "");
}

TEST(long_label_is_cut_between_characters)
{
    char text[2 * LONGEST_JOB_LABEL] = "";

    memset(text, 'a', LONGEST_JOB_LABEL);
    job_labels_set(&labels, LABEL_JOB_NAME, text);
    CHECK_TEXT(label(LABEL_JOB_NAME), text);

    memcpy(text + LONGEST_JOB_LABEL - 2, "\xe2\x82\xac", 4);
    job_labels_set(&labels, LABEL_JOB_NAME, text);
    CHECK_NUMBER(strlen(label(LABEL_JOB_NAME)), LONGEST_JOB_LABEL - 2);
}
