#include "config/variables.h"

#include "test/unit.h"

#include <stdlib.h>

#define CHECK_PLACE(launched, rank, size, ...) \
    check((struct launcher_place){launched, rank, size}, (char *[]){__VA_ARGS__, NULL})

static void check(struct launcher_place want, char **variables)
{
    clearenv();
    for (; *variables; variables++)
        putenv(*variables);

    struct launcher_place place = launcher_place();

    CHECK_NUMBER(place.launched, want.launched);
    CHECK_NUMBER(place.rank, want.rank);
    CHECK_NUMBER(place.size, want.size);
}

TEST(innermost_launcher_wins)
{
    CHECK_PLACE(true, 5, 8, "SLURM_PROCID=1", "SLURM_NTASKS=2", "OMPI_COMM_WORLD_RANK=5",
                "OMPI_COMM_WORLD_SIZE=8");
    CHECK_PLACE(true, 3, 4, "SLURM_PROCID=0", "RANK=3", "WORLD_SIZE=4");
}

TEST(torchrun_is_inside_whatever_started_it)
{
    CHECK_PLACE(true, 5, 8, "TORCHELASTIC_RUN_ID=none", "RANK=5", "WORLD_SIZE=8", "PMIX_RANK=1",
                "SLURM_PROCID=1", "SLURM_NTASKS=2");
    CHECK_PLACE(true, 5, 8, "TORCHELASTIC_RUN_ID=7", "RANK=5", "WORLD_SIZE=8", "PMI_RANK=1",
                "PMI_SIZE=2");
    CHECK_PLACE(true, 5, 8, "TORCHELASTIC_RUN_ID=7", "RANK=5", "WORLD_SIZE=8",
                "OMPI_COMM_WORLD_RANK=1", "OMPI_COMM_WORLD_SIZE=2");
    CHECK_PLACE(true, 1, 2, "RANK=5", "WORLD_SIZE=8", "PMI_RANK=1", "PMI_SIZE=2");
}

TEST(batch_and_interactive_steps_are_no_tasks)
{
    CHECK_PLACE(false, 0, 0, "SLURM_PROCID=0", "SLURM_NTASKS=4", "ENVIRONMENT=BATCH");
    CHECK_PLACE(false, 0, 0, "SLURM_PROCID=0", "SLURM_NTASKS=4", "SLURM_STEP_ID=-5");
    CHECK_PLACE(false, 0, 0, "SLURM_PROCID=0", "SLURM_NTASKS=4", "SLURM_STEP_ID=4294967290");
    CHECK_PLACE(true, 0, 4, "SLURM_PROCID=0", "SLURM_NTASKS=4", "SLURM_STEP_ID=0",
                "ENVIRONMENT=BATCH");
    CHECK_PLACE(true, 1, 2, "SLURM_PROCID=0", "SLURM_STEP_ID=-5", "PMI_RANK=1", "PMI_SIZE=2");
}

TEST(size_is_borrowed_only_from_a_launcher_that_agrees)
{
    CHECK_PLACE(true, 1, 2, "PMIX_RANK=1", "SLURM_PROCID=1", "SLURM_NTASKS=2");
    CHECK_PLACE(true, 1, 0, "PMIX_RANK=1", "SLURM_PROCID=0", "SLURM_NTASKS=2");
}

TEST(stray_variables_are_no_launcher)
{
    CHECK_PLACE(false, 0, 0, "RANK=3");
    CHECK_PLACE(false, 0, 0, "PMI_RANK=", "PALS_RANKID=-1", "FLUX_TASK_RANK=99999999999");
}
