#include "joblog/darshan/module.h"

#define LAYER_MODULE(name, id, word, cls, title, beneath, whole, module, version, integers, reals) \
    [id] = {module, &cls##_class, version, integers, reals, LAYER_##whole != LAYER_NONE, version},
#define OTHER_MODULE(name, id, word, version, newest) \
    [id] = {#name, NULL, version, 0, 0, false, newest},

const struct module modules[MODULE_IDS] = {
    {.name = "NULL"}, LAYER_LIST(LAYER_MODULE) OTHER_MODULE_LIST(OTHER_MODULE)};

const struct module *module_traced_by(const struct module *trace)
{
    if (!module_is_trace(trace))
        return NULL;
    return &modules[module_id(trace) == MODULE_DXT_POSIX ? LAYER_POSIX : LAYER_MPIIO];
}

const struct module *module_trace_of(const struct module *layer)
{
    if (module_id(layer) == LAYER_POSIX)
        return &modules[MODULE_DXT_POSIX];
    return module_id(layer) == LAYER_MPIIO ? &modules[MODULE_DXT_MPIIO] : NULL;
}

const struct module *module_of_entry(const struct stats_entry *entry)
{
    enum layer_id layer = layer_of_class(entry->cls);

    return layer ? &modules[layer] : NULL;
}
