#include "base/id_table.h"
#include "test/unit.h"

TEST(a_large_table_keeps_every_value_as_it_grows)
{
    enum { IDS = 300000 };
    struct id_table table = {0};
    uint64_t found = 0;

    id_table_prefetch(&table, 1);
    for (uint64_t id = 0; id < IDS; id++)
        id_table_place(&table, id << 20)->number += id + 1;
    id_table_remove(&table, 0);

    for (uint64_t id = 0; id <= IDS; id++)
        found += id_table_get(&table, id << 20).number == id + 1;
    CHECK_NUMBER(found, IDS - 1);
    CHECK_NUMBER(id_table_count(&table), IDS - 1);
    CHECK_NUMBER(id_table_place(&table, 0)->number, 0);
    id_table_free(&table);
}

TEST(elements_start_as_zeros_and_stand_in_the_order_of_their_first_use)
{
    const uint64_t ids[] = {9, 0, 9, 4, 0, 9};
    struct id_table table = {0};
    struct buffer array = {0};

    buffer_add_text(&array, "what an earlier user left in the bytes");
    array.size = 0;
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        ++*(uint64_t *)id_table_element(&table, ids[i], &array, sizeof(uint64_t));

    REQUIRE(BUFFER_COUNT(uint64_t, &array) == 3);
    for (size_t i = 0; i < 3; i++)
        CHECK_NUMBER(((uint64_t *)array.bytes)[i], 3 - i);
    id_table_free(&table);
    buffer_free(&array);
}
