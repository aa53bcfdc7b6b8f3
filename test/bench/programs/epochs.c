/* A program whose steps are epochs, phases or unmarked. Each step writes to the same file.
 *
 *   iotree run -- epochs FOLDER STEPS epochs|phases|none
 */
#include "workload.h"

#include <iotree/iotree.h>
#include <string.h>

int main(int argc, char **argv)
{
    need(argc == 4 && chdir(argv[1]) == 0, "usage: epochs FOLDER STEPS epochs|phases|none");

    int fd = open("data", O_WRONLY | O_CREAT, 0600);
    int has_epochs = strcmp(argv[3], "epochs") == 0;
    int has_phases = strcmp(argv[3], "phases") == 0;

    for (long step = 0; step < atol(argv[2]); step++) {
        need(!has_epochs || iotree_epoch_begin("step") == IOTREE_OK, "epoch");
        need(!has_phases || iotree_phase_begin("step") == IOTREE_OK, "phase");
        need(write(fd, "x", 1) == 1, "write");
        if (has_phases)
            iotree_phase_end();
    }
    return EXIT_SUCCESS;
}
