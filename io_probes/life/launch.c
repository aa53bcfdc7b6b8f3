#include "io_probes/life/launch.h"

#include "base/executable.h"
#include "base/pages.h"
#include "config/variables.h"
#include "io_probes/life/blind_spot.h"
#include "io_probes/life/heritage.h"
#include "runtime/runtime.h"

#include <errno.h>

enum { MOST_WORDS_ON_STACK = 256 };

/* A program that can't load the library could not take our variables out again. */
static OUT_OF_LINE enum heritage_change foresee(const struct launch *launch,
                                                struct blind_spot *spot)
{
    struct executable program = launch->searches
                                    ? executable_search(variable_value("PATH"), launch->path)
                                    : executable_inspect(launch->at, launch->path);
    bool reaches_library = heritage_library_is_in_reach();
    bool reaches_job = heritage_job_is_in_reach(true);

    if (program.obstacle)
        blind_spot_describe(spot, BLIND_UNPROBED_AT,
                            *launch->path || !launch->words ? launch->path : launch->words[0],
                            program.obstacle);
    else if (!reaches_library || !reaches_job)
        blind_spot_describe(spot, BLIND_CUT_OFF_AT, program_invocation_short_name, NULL);

    if (program.rejects_preload || !reaches_library)
        return HERITAGE_WITHHOLD;
    return spot->name[0] ? HERITAGE_KEEP : HERITAGE_RESTORE;
}

/* Pages that a child of vfork maps would stay in its parent. */
static int start_changed(const struct launch *launch, enum heritage_change change, size_t words)
{
    bool is_on_stack = words <= MOST_WORDS_ON_STACK || runtime_in_vfork_child();
    char *on_stack[is_on_stack ? words : 1];
    char **room = is_on_stack ? on_stack : pages_map(words * sizeof *room);

    if (!room)
        return launch->start(launch, launch->variables);

    heritage_build(launch->variables, change, room);

    int error = launch->start(launch, room);

    if (!is_on_stack)
        pages_unmap(room, words * sizeof *room);
    return error == E2BIG ? launch->start(launch, launch->variables) : error;
}

int launch_program(const struct launch *launch)
{
    struct blind_spot spot = {0};
    enum heritage_change change = launch->path ? foresee(launch, &spot) : HERITAGE_KEEP;
    size_t words = heritage_measure(launch->variables, change);

    /* An exec that succeeds gives no later chance. */
    blind_spot_note(&spot, 1);

    int error =
        words ? start_changed(launch, change, words) : launch->start(launch, launch->variables);

    if (error)
        blind_spot_note(&spot, -1);
    return error;
}
