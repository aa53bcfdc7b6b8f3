#include "analysis/findings.h"

#include "os/clock.h"

bool findings_make(struct findings *findings, const struct profile *profile,
                   const struct log_reader *log)
{
    bool is_much = profile_io_share(profile, &log->job) >= 0.05;

    *findings = (struct findings){
        .verdict = is_much ? "I/O takes a good part of the run." : "I/O isn't the problem.",
        .io_seconds = (double)profile->busiest.ns / NS_PER_SECOND,
    };
    return true;
}

void findings_free(struct findings *findings)
{
    arena_free(&findings->memory);
}
