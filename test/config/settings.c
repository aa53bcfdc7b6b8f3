#include "config/table.h"
#include "test/config/values.h"

#include <stdlib.h>

TEST(defaults_take_no_memory)
{
    struct settings settings = {0};

    clearenv();
    CU_ASSERT(settings_read(&settings));
    CU_ASSERT_PTR_NULL(settings.memory.newest);
    CU_ASSERT(settings.stats_trigger.exit && !settings.disable);
    CHECK_NUMBER(settings.stats_dest.count + settings.stats_filter.count, 0);
    CHECK_NUMBER(settings.stats_freed_limit, 16384);
    CHECK_NUMBER(settings.memory_limit, 256 << 20);
    CHECK_NUMBER(settings.modules, ALL_MODULES);
    CHECK_TEXT(settings.job, "");
}

TEST(every_row_has_its_own_name_and_a_valid_default)
{
    struct settings settings = {0};

    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        CU_ASSERT(setting_find(span_of(setting_name(row))) == row);
        CU_ASSERT(!setting_alias(row) || setting_find(span_of(setting_alias(row))) == row);
        CU_ASSERT(strlen(setting_name(row)) <= LONGEST_SETTING_NAME);
        CU_ASSERT(!row->type->parse(row->preset, setting_field(row, &settings), &settings.memory));
    }
}

TEST(values_outlast_the_environment)
{
    static char variable[] = "IOTREE_LOG_DIR= 'my logs'\r";
    struct settings settings = {0};

    clearenv();
    putenv(variable);
    CU_ASSERT(settings_read(&settings));
    memset(variable, 'x', strlen(variable));
    CHECK_TEXT(settings.log_dir, "my logs");
    arena_free(&settings.memory);
}

TEST(list_with_a_bad_item_is_replaced_whole)
{
    struct settings settings = {0};

    clearenv();
    setenv("IOTREE_STATS_TRIGGER", "timer:1,signal:HUP,often", true);
    CU_ASSERT(!settings_read(&settings));
    CU_ASSERT(settings.stats_trigger.exit);
    CHECK_NUMBER(settings.stats_trigger.timer_count + settings.stats_trigger.signals, 0);
    arena_free(&settings.memory);
}
