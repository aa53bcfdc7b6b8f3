/* What an environment calls its job. `variables` is as variables_all gives them, and the results
 * point into them. Nothing calls malloc. */
#ifndef IOTREE_CONFIG_JOB_NAME_H
#define IOTREE_CONFIG_JOB_NAME_H

/* As the scheduler spells it; "" outside one. `first_choice` names a variable, or is "". */
const char *job_name_from_scheduler(char *const *variables, const char *first_choice);

/* What a launcher calls all the ranks that it started; "" if it doesn't tell. */
const char *job_name_from_launcher(char *const *variables);

#endif
