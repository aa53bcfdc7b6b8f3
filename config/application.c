#include "config/application.h"

#include "base/compiler.h"
#include "config/code_paths.h"

static const struct interpreter {
    const char *name;    /* which a version may follow */
    const char *inlines; /* the letters of its flags that take code in place of a script */
    const char *valued;  /* those of the others that take the next word */
} interpreters[] = {
    {"python", "c", "WX"}, {"pypy", "c", "WX"}, {"perl", "eE", "I"},  {"Rscript", "e", ""},
    {"julia", "eE", "pt"}, {"sh", "cs", "o"},   {"bash", "cs", "oO"}, {"dash", "cs", "o"},
    {"zsh", "cs", "o"},    {"ksh", "cs", "o"},  {"csh", "cs", ""},    {"tcsh", "cs", ""},
};

static const struct word starters[] = {
    {"slurm_script", 0}, {"srun", 0}, {"mpirun", 0},  {"mpiexec", 0}, {"mpirun.openmpi", 0},
    {"mpirun.mpich", 0}, {"env", 0},  {"timeout", 0}, {"time", 0},    {0},
};

static struct span take_word(const char **rest)
{
    struct span word = {*rest + strspn(*rest, " "), 0};

    word.length = strcspn(word.start, " ");
    *rest = word.start + word.length;
    return word;
}

static struct span base_of(struct span path)
{
    const char *slash = memrchr(path.start, '/', path.length);

    return slash ? span_after(path, (size_t)(slash + 1 - path.start)) : path;
}

static const struct interpreter *interpreter_named(struct span name)
{
    while (name.length > 0 && strchr("0123456789.", name.start[name.length - 1]))
        name.length--;

    for (size_t i = 0; i < COUNT_OF(interpreters); i++)
        if (span_is(name, interpreters[i].name))
            return &interpreters[i];
    return NULL;
}

/* Empty if the code is on the command line, or comes from standard input. */
static struct span script_of(const struct interpreter *interpreter, const char *rest)
{
    for (;;) {
        struct span word = take_word(&rest);

        if (word.start[0] != '-')
            return base_of(word);
        if (word.start[1] == '-')
            continue;

        char letter = word.start[word.length - 1];

        if (letter == '-' || strchr(interpreter->inlines, letter))
            return span_of("");
        if (strchr(interpreter->valued, letter))
            take_word(&rest);
    }
}

struct span application_of(const char *command)
{
    struct span program = base_of(take_word(&command));
    const struct interpreter *interpreter = interpreter_named(program);
    struct span script = interpreter ? script_of(interpreter, command) : program;

    return script.length ? script : program;
}

bool application_only_starts_others(struct span name)
{
    const struct interpreter *interpreter = interpreter_named(name);

    return interpreter ? program_is_shell(interpreter->name) : span_find(name, starters) != NULL;
}
