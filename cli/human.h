/* Names as people read them, cut to a width. Numbers are in base/human.h. */
#ifndef IOTREE_CLI_HUMAN_H
#define IOTREE_CLI_HUMAN_H

#include "base/buffer.h"
#include "base/human.h"

#endif
