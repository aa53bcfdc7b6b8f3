#include "joblog/analysis/code.h"

#include "config/code_paths.h"

/* Stacks show Python's imports in a folder that has no telling name. */
static bool is_code(const char *path, const struct loss *loss)
{
    return path_is_module(path) || path_is_in_environment(path) || loss_is_mostly_imports(loss);
}

/* What a job writes is its product, but for the modules that Python compiles as it imports them. */
static bool is_made_by_the_job(const struct file *file)
{
    EACH_USE (use, file)
        if (use_total(use, ROLE_BYTES_WRITTEN) > 0)
            return !strstr(file->path, "/__pycache__/");
    return false;
}

static bool may_load_code(const struct worker *worker)
{
    return !worker || !worker->process || !program_takes_code_as_data(worker->process->program);
}

void code_mark(struct usage *usage)
{
    const struct worker *worker = NULL;
    bool may_load = may_load_code(worker);

    BUFFER_EACH (const struct portion, portion, &usage->portions) {
        if (portion->worker != worker) {
            worker = portion->worker;
            may_load = may_load_code(worker);
        }

        if (portion->use)
            portion->use->file->is_code |= may_load;
        else if (portion_folder(portion))
            portion_folder(portion)->is_code |= may_load;
    }

    BUFFER_EACH (struct folder *, each, &usage->folders)
        (*each)->is_code &= !(*each)->is_system && is_code((*each)->path, &(*each)->loss);

    BUFFER_EACH (struct file *, each, &usage->files) {
        struct file *file = *each;
        const struct folder *itself = file->is_listed ? usage_find_folder(usage, file->path) : NULL;

        file->is_code &= itself ? itself->is_code
                                : !is_made_by_the_job(file) && is_code(file->path, &file->loss);
    }
}
