#include "config/system_paths.h"

#include "test/unit.h"

static const char *prefix_of(const char *path)
{
    static const struct settings no_patterns;

    return system_prefix_of(path, &no_patterns, "/home/job");
}

TEST(system_prefix_takes_whole_components)
{
    CU_ASSERT_STRING_EQUAL(prefix_of("/usr/lib/libc.so"), "/usr");
    CU_ASSERT_STRING_EQUAL(prefix_of("/lib64"), "/lib64");
    CU_ASSERT_PTR_NULL(prefix_of("/usrdata/file"));
    CU_ASSERT_PTR_NULL(prefix_of("/"));
}

TEST(scratch_folder_under_a_system_prefix_is_the_users)
{
    CU_ASSERT_PTR_NULL(prefix_of("/dev/shm/file"));
    CU_ASSERT_PTR_NULL(prefix_of("/var/tmp/file"));
}

/* The observer has such names for pipes, and for a wait whose file it doesn't know. */
TEST(name_that_is_no_path_has_no_prefix)
{
    CU_ASSERT_PTR_NULL(prefix_of(""));
    CU_ASSERT_PTR_NULL(prefix_of("pipe:[1]"));
}
