/* A document's figures as the text that tables and sentences show. */
#ifndef IOTREE_CLI_SUMMARY_FIGURES_H
#define IOTREE_CLI_SUMMARY_FIGURES_H

#include "base/human.h"
#include "base/json.h"

enum { SCREEN_WIDTH = 100 };

#define MOMENT_FORMAT "%Y-%m-%d %H:%M:%S"

/* Each text lasts until the end of the expression that it stands in. */
#define COUNT(object, key) human_count(json_get_count(object, key)).text
#define BYTES(object, key) human_bytes(json_get_count(object, key)).text
#define RATE(object, key) human_rate(json_get_real(object, key)).text
#define SECONDS(object, key) human_seconds(json_get_real(object, key)).text

#endif
