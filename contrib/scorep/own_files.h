/* Keeps Score-P's own I/O out of the aggregate. */
#ifndef IOTREE_CONTRIB_SCOREP_OWN_FILES_H
#define IOTREE_CONTRIB_SCOREP_OWN_FILES_H

/* Score-P must not have opened them yet. It says on stderr what it can't keep out. */
void own_files_exclude(void);

#endif
