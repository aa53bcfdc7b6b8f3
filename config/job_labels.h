/* Whose job a process belongs to, and where the scheduler has put it. Logs and digests both carry
 * these labels, under the same keys. Nothing here calls malloc, stdio or a name service. */
#ifndef IOTREE_CONFIG_JOB_LABELS_H
#define IOTREE_CONFIG_JOB_LABELS_H

#include <stdint.h>

enum job_label {
    LABEL_USER,
    LABEL_JOB_NAME,
    LABEL_ACCOUNT,
    LABEL_PARTITION,
    LABEL_STEP,
    LABEL_ARRAY_JOB, /* the id that all tasks of an array share */
    LABEL_ARRAY_TASK,
    JOB_LABELS
};

enum { LONGEST_JOB_LABEL = 63 };

/* As a log's metadata, JSON and metrics name them: "user", "job_name" and so on. */
extern const char *const job_label_keys[JOB_LABELS];

/* A text is "" where there is none. A long one is cut between characters, and none is escaped. */
struct job_labels {
    char texts[JOB_LABELS][LONGEST_JOB_LABEL + 1];
};

/* `variables` is as variables_all gives them. The user is the name that /etc/passwd has for `uid`,
 * or else the one that the variables tell, or else the number. */
void job_labels_learn(struct job_labels *labels, char *const *variables, uint32_t uid);

void job_labels_set(struct job_labels *labels, enum job_label label, const char *text);

#endif
