/* The arrays of counters' names, filled from the classes when the library is loaded. */
#include "contrib/darshan-util/darshan-util.h"
#include "joblog/darshan/record.h"
#include "stats/schema/lustre.h"

/* Only those that darshan-util.h declares are exported. */
#define DEFINE_ARRAYS(UPPER, id, word, lower, ...)          \
    const char *lower##_counter_names[LAYER_MOST_COUNTERS]; \
    const char *lower##_f_counter_names[LAYER_MOST_COUNTERS];

#define FILL_ARRAYS(UPPER, id, word, lower, ...)                                       \
    fill_module(&modules[LAYER_##UPPER], lower##_counter_names, #UPPER "_NUM_INDICES", \
                lower##_f_counter_names, #UPPER "_F_NUM_INDICES");

LAYER_LIST(DEFINE_ARRAYS)
const char *lustre_comp_counter_names[LUSTRE_COMP_COUNTERS_COUNT + 1];

static void fill(const char **names, const struct stats_counter *counters, uint32_t count,
                 const char *last)
{
    for (uint32_t i = 0; i < count; i++)
        names[i] = counters[i].name;
    names[count] = last;
}

static void fill_module(const struct module *module, const char **integers,
                        const char *last_integer, const char **reals, const char *last_real)
{
    fill(integers, module->cls->counters, module->integers, last_integer);
    fill(reals, module->cls->counters + module->integers, module->reals, last_real);
}

__attribute__((constructor)) static void fill_arrays(void)
{
    LAYER_LIST(FILL_ARRAYS)
    fill(lustre_comp_counter_names, lustre_comp_class.counters, lustre_comp_class.count,
         "LUSTRE_COMP_NUM_INDICES");
}
