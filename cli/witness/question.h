/* What `iotree run` asks its witness (cli/run/witness.h), over a socket that is the witness's
 * standard input. Each answer is one bool. */
#ifndef IOTREE_CLI_WITNESS_QUESTION_H
#define IOTREE_CLI_WITNESS_QUESTION_H

enum question_kind {
    WITNESS_TAKE,   /* whether signal `number` is pending, which it then no longer is */
    WITNESS_FORGET, /* every pending signal; it is the first question, and only that */
    WITNESS_SWEEP,  /* forget those that were pending at the sweep before, too */
    WITNESS_WATCH,  /* until the next question: continue the asker once process `number` goes on */
    WITNESS_REST,   /* only ends the watch */
};

struct question {
    enum question_kind kind;
    int number;
};

#endif
