/* Stands in for Score-P 8 in a program built with -finstrument-functions and -rdynamic. It calls
 * the plugin in Score-P's order, frees what Score-P may free, and does I/O of its own where
 * Score-P does. Every event is flushed at once to the file `trace` in the experiment directory.
 * It never announces the measurement, as Score-P doesn't in an MPI program before MPI_Init.
 *
 * With SCOREP_PTHREAD_EXPERIMENTAL_REUSE set, the program runs one new thread at a time, and all
 * of them share the ids of the first. */
#include "base/compiler.h"
#include "contrib/scorep/abi.h"
#include "test/truth/cases/truth.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stddef.h>

#define FIELD_IS_AT(type, field, offset) \
    _Static_assert(offsetof(struct scorep_##type, field) == (offset), #field)

FIELD_IS_AT(plugin, scope, 4);
FIELD_IS_AT(plugin, timing, 8);
FIELD_IS_AT(plugin, initialize, 24);
FIELD_IS_AT(plugin, finalize, 32);
FIELD_IS_AT(plugin, get_event_info, 40);
FIELD_IS_AT(plugin, add_counter, 48);
FIELD_IS_AT(plugin, get_current_value, 56);
FIELD_IS_AT(plugin, reserved, 96);
FIELD_IS_AT(properties, mode, 16);
FIELD_IS_AT(properties, type, 20);
FIELD_IS_AT(properties, base, 24);
FIELD_IS_AT(properties, exponent, 32);
FIELD_IS_AT(properties, unit, 40);
_Static_assert(sizeof(struct scorep_plugin) == 832, "size of the plugin");
_Static_assert(sizeof(struct scorep_properties) == 48, "size of properties");

enum { MOST_METRICS = 255, MOST_TOKENS = 64, MOST_LOCATIONS = 64 };

struct location {
    int32_t ids[MOST_METRICS];
    uint64_t values[MOST_METRICS];
};

static void *library;
static struct scorep_plugin plugin;
static struct scorep_properties *lists[MOST_TOKENS];
static struct scorep_properties *metrics[MOST_METRICS];
static size_t list_count;
static size_t metric_count;

static struct location locations[MOST_LOCATIONS];
static unsigned location_count;
static __thread struct location *here;

static FILE *trace;
static FILE *symbols;

static const char *setting(const char *name, const char *preset)
{
    const char *value = getenv(name);

    return value && *value ? value : preset;
}

static void ask_for_metrics(const char *token)
{
    char *lent = strdup(token);
    struct scorep_properties *list = plugin.get_event_info(lent);

    free(lent);
    CHECK(list && list_count < MOST_TOKENS);
    for (lists[list_count++] = list; list->name; list++) {
        CHECK(metric_count < MOST_METRICS);
        metrics[metric_count++] = list;
    }
}

static void load_plugin(void)
{
    library = dlopen("libiotree_scorep.so", RTLD_NOW | RTLD_LOCAL);
    CHECK(library);

    struct scorep_plugin (*entry)(void) =
        dlsym(library, "SCOREP_MetricPlugin_iotree_scorep_get_info");

    CHECK(entry);
    plugin = entry();
    CHECK(plugin.interface == 1 && plugin.scope == 0 && plugin.timing == 0);
    for (size_t i = 0; i < COUNT_OF(plugin.reserved); i++)
        CHECK(plugin.reserved[i] == 0);
    CHECK(plugin.initialize() == 0);

    const char *separators = setting("SCOREP_METRIC_PLUGINS_SEP", ",");
    char *tokens = strdup(setting("SCOREP_METRIC_IOTREE_SCOREP", ""));

    for (char *token = strtok(tokens, separators); token; token = strtok(NULL, separators))
        ask_for_metrics(token);
    free(tokens);
}

static void find_location(void)
{
    if (getenv("SCOREP_PTHREAD_EXPERIMENTAL_REUSE") && LOAD(location_count) == 2) {
        here = &locations[1];
        return;
    }

    unsigned number = __atomic_fetch_add(&location_count, 1, __ATOMIC_RELAXED);

    CHECK(number < MOST_LOCATIONS);
    here = &locations[number];
    for (size_t i = 0; i < metric_count; i++) {
        here->ids[i] = plugin.add_counter(metrics[i]->name);
        CHECK(here->ids[i] >= 0);
    }
}

static void read_metrics(void)
{
    errno = EDOM;
    if (!here)
        find_location();
    for (size_t i = metric_count; i-- > 0;)
        here->values[i] = plugin.get_current_value(here->ids[i]);
    CHECK(errno == EDOM);
}

static void record(const char *event, const char *region)
{
    int program_errno = errno;

    read_metrics();
    flockfile(trace);
    fprintf(trace, "%s\t%td\t%s", event, here - locations, region);
    for (size_t i = 0; i < metric_count; i++)
        fprintf(trace, metrics[i]->type == 0 ? "\t%" PRId64 : "\t%" PRIu64, here->values[i]);
    fprintf(trace, "\n");
    fflush(trace);
    funlockfile(trace);
    errno = program_errno;
}

static void read_start_of(FILE *file)
{
    char start[16];

    flockfile(file);
    rewind(file);
    CHECK(fread(start, sizeof start, 1, file) == 1);
    funlockfile(file);
}

static void open_trace(void)
{
    const char *directory = setting("SCOREP_EXPERIMENT_DIRECTORY", "scorep-measurement-tmp");
    char *path;

    CHECK(mkdir(directory, 0755) == 0 && asprintf(&path, "%s/trace", directory) > 0);
    trace = open_stream(path, "w");
    free(path);

    for (size_t i = 0; i < metric_count; i++) {
        const struct scorep_properties *metric = metrics[i];

        CHECK(metric->mode == 0 && metric->base == 1);
        fprintf(trace, "METRIC\t%s\t%s\t%" PRId64 "\t%s\n", metric->name, metric->unit,
                metric->exponent, metric->description);
    }
}

/* A constructor of the program with a lower number runs before the plugin is loaded. */
__attribute__((constructor(1000))) static void begin(void)
{
    load_plugin();
    find_location();

    FILE *system_file = open_stream("/proc/self/maps", "r");

    read_start_of(system_file);
    fclose(system_file);
    symbols = open_stream(program_invocation_name, "r");
    open_trace();

    record("ENTER", "program");
}

__attribute__((destructor)) static void end(void)
{
    record("LEAVE", "program");
    CHECK(fclose(trace) == 0);

    plugin.finalize();
    for (size_t i = 0; i < metric_count; i++) {
        free(metrics[i]->name);
        free(metrics[i]->description);
        free(metrics[i]->unit);
    }
    for (size_t i = 0; i < list_count; i++)
        free(lists[i]);
    CHECK(dlclose(library) == 0);
}

/* Static functions have no name here, and are no regions. */
static void record_function(const char *event, void *function)
{
    Dl_info found;

    if (dladdr(function, &found) && found.dli_saddr == function) {
        read_start_of(symbols);
        record(event, found.dli_sname);
    }
}

void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)caller;
    record_function("ENTER", function);
}

void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)caller;
    record_function("LEAVE", function);
}
