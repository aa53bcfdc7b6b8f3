#include "config/application.h"

#include "test/unit.h"

static bool is_named(const char *command, const char *name)
{
    struct span found = application_of(command);

    return found.length == strlen(name) && memcmp(found.start, name, found.length) == 0;
}

TEST(a_program_goes_by_its_base_name)
{
    CU_ASSERT(is_named("/opt/wrf/bin/wrf.exe -n /a/b", "wrf.exe"));
    CU_ASSERT(is_named("sha256sum data", "sha256sum"));
    CU_ASSERT(is_named("", ""));
}

TEST(an_interpreter_gives_way_to_its_script)
{
    CU_ASSERT(is_named("/env/bin/python3.12 -u -W ignore src/train.py --lr 1", "train.py"));
    CU_ASSERT(is_named("python -m torch.distributed.run x.py", "torch.distributed.run"));
    CU_ASSERT(is_named("/bin/bash -e -o pipefail --norc ./job.sh", "job.sh"));
}

TEST(code_on_the_command_line_is_no_name)
{
    CU_ASSERT(is_named("python3 -c import os", "python3"));
    CU_ASSERT(is_named("sh -ec echo hi", "sh"));
    CU_ASSERT(is_named("python3 - data", "python3"));
    CU_ASSERT(is_named("python3 -W", "python3"));
}

TEST(shells_and_launchers_only_start_others)
{
    CU_ASSERT(application_only_starts_others(application_of("bash /var/spool/job1/slurm_script")));
    CU_ASSERT(application_only_starts_others(application_of("sh -c x")));
    CU_ASSERT(!application_only_starts_others(application_of("sh job.sh")));
    CU_ASSERT(!application_only_starts_others(application_of("python3 -c x")));
}
