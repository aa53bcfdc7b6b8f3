/* Keeps the descriptors of `iotree run` from showing in the program or to those it talks to. */
#ifndef IOTREE_CLI_RUN_DESCRIPTORS_H
#define IOTREE_CLI_RUN_DESCRIPTORS_H

/* Fills the numbers of closed standard streams, so that no file of ours takes one and receives our
 * messages. The program still finds them closed. */
void descriptors_plug_closed_streams(void);

/* Lets go of all but stderr and `kept`, which is above it. A pipe that the program closes is then
 * closed for its other end too. */
void descriptors_release(int kept);

#endif
