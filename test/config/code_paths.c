#include "config/code_paths.h"

#include "test/unit.h"

TEST(an_environment_is_known_wherever_it_lies)
{
    CU_ASSERT(path_is_in_environment("/scratch/me/env/lib/python3.12/site-packages/pandas/x.csv"));
    CU_ASSERT(path_is_in_environment("/home/me/conda/lib/python312.zip"));
    CU_ASSERT(path_is_in_environment("/work/venv/lib64/python3.9"));
    CU_ASSERT(path_is_in_environment("/app/node_modules/a/b.js"));
    CU_ASSERT(!path_is_in_environment("/data/site-packages-survey/answers.csv"));
    CU_ASSERT(!path_is_in_environment("/data/mylib/python3/answers.csv"));
}

TEST(a_module_is_known_by_its_name)
{
    CU_ASSERT(path_is_module("/src/train.py"));
    CU_ASSERT(path_is_module("/src/__pycache__/train.cpython-312.pyc.1234"));
    CU_ASSERT(path_is_module("/opt/x/libfoo.so.1.2"));
    CU_ASSERT(!path_is_module("/data/images.npy"));
    CU_ASSERT(!path_is_module("/data/train.so.txt"));
}
