/* Prints the dumps of a file or a stream, each as soon as it is whole. */
#include "cli/show/show.h"

#include "cli/command.h"
#include "cli/output.h"
#include "joblog/darshan/header.h"
#include "transport/decode.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 64 << 10, PAUSE_MS = 50, TELLING_BYTES = 16 };

/* Holds little more than the dump that is being read. */
struct input {
    const char *name;
    int fd;
    struct buffer held;
    size_t used;      /* of what is held */
    uint64_t dropped; /* bytes before what is held */
    bool ended;
    int error;
};

static struct cursor unread(const struct input *input)
{
    return cursor_over(input->held.bytes + input->used, input->held.size - input->used);
}

static void read_once(struct input *input)
{
    struct buffer *held = &input->held;
    char *end = buffer_reserve(held, READ_STEP);
    ssize_t got = end ? read(input->fd, end, held->room - held->size - 1) : -1;

    if (got > 0)
        held->size += (size_t)got;
    else
        input->ended = true;
    if (got < 0)
        input->error = end ? errno : ENOMEM;
}

/* A dump that stops short is decoded anew, so this reads until what is held has grown fourfold, or
 * the writer pauses. False if the input had ended. */
static bool read_more(struct input *input)
{
    struct buffer *held = &input->held;
    struct pollfd readable = {.fd = input->fd, .events = POLLIN};
    size_t kept = held->size - input->used;

    if (input->ended)
        return false;

    if (input->used > 0)
        memmove(held->bytes, held->bytes + input->used, kept);
    input->dropped += input->used;
    input->used = 0;
    held->size = kept;

    fflush(stdout);
    do
        read_once(input);
    while (!input->ended && held->size < 4 * kept && poll(&readable, 1, PAUSE_MS) > 0);
    return true;
}

/* Steps over blank space; false at the end of the input. */
static bool has_more(struct input *input)
{
    do {
        for (; input->used < input->held.size; input->used++)
            if (!isspace((unsigned char)input->held.bytes[input->used]))
                return true;
    } while (read_more(input));
    return false;
}

/* Goes past a bad dump to the next of its encoding. False if there is none, or nothing marks it. */
static bool find_next_dump(struct input *input)
{
    enum encoding encoding;

    if (!dump_recognize(unread(input), &encoding) ||
        (encoding != ENCODING_BINARY && encoding != ENCODING_JSON))
        return false;

    const char *mark = encoding == ENCODING_BINARY ? BINARY_MAGIC : "{\"time\":";

    input->used++;
    do {
        struct cursor in = unread(input);
        const char *found = memmem(in.next, in.left, mark, strlen(mark));

        if (found) {
            input->used = (size_t)(found - input->held.bytes);
            return true;
        }
        if (in.left > strlen(mark))
            input->used = input->held.size - strlen(mark);
    } while (read_more(input));
    return false;
}

static bool read_dump(struct input *input, size_t number, struct stats_tree *tree)
{
    struct cursor in;
    const char *cause;
    ucs_status_t status;

    do {
        stats_tree_free(tree);
        in = unread(input);
        status = dump_decode(&in, tree, &cause);
    } while (status == UCS_ERR_MESSAGE_TRUNCATED && read_more(input));

    size_t reached = input->held.size - in.left;

    if (status == UCS_OK)
        input->used = reached;
    else if (!input->error)
        command_error("%s: byte %" PRIu64 ": dump %zu, which starts at byte %" PRIu64 ": %s",
                      input->name, input->dropped + reached, number, input->dropped + input->used,
                      cause);
    return status == UCS_OK;
}

int show_tree(const struct stats_tree *tree, const struct dump_form *form)
{
    struct buffer text = {0};

    text.failed = !dump_encode(tree, form, &text);
    return output_finish(&text, stdout);
}

static int show_each(struct input *input, const struct dump_form *form)
{
    struct stats_tree tree = {0};
    int status = EXIT_SUCCESS;

    for (size_t number = 1; !ferror(stdout) && has_more(input); number++) {
        bool is_whole = read_dump(input, number, &tree);

        if (!is_whole || show_tree(&tree, form) != EXIT_SUCCESS)
            status = EXIT_FAILURE;
        if (!is_whole && !find_next_dump(input))
            break;
    }

    stats_tree_free(&tree);
    return input->error ? command_error("%s: %s", input->name, strerror(input->error)) : status;
}

static bool is_job_log(struct cursor in)
{
    struct log_header header;

    return log_header_decode(&in, &header) != UCS_ERR_INVALID_PARAM;
}

static int show_input(struct input *input, bool is_named, const struct dump_form *form)
{
    enum encoding encoding;
    struct stat file;
    bool is_stream = !is_named || fstat(input->fd, &file) != 0 || !S_ISREG(file.st_mode);

    while (input->held.size < TELLING_BYTES && read_more(input))
        continue;

    if (input->held.size == 0 && is_named && is_stream)
        return SHOW_NOT_DUMPS;
    if (input->error)
        return command_error("%s: %s", input->name, strerror(input->error));
    if (input->held.size == 0)
        return command_error("%s: is empty", input->name);
    if (is_job_log(unread(input)))
        return is_stream ? command_error("%s: holds a job log, which can only be read by its "
                                         "file's name",
                                         input->name)
                         : SHOW_NOT_DUMPS;

    if (!dump_recognize(unread(input), &encoding))
        return command_error("%s: not a Darshan log, or a dump of iotree or UCX", input->name);
    if (encoding == ENCODING_TEXT)
        return command_error("%s: is a text dump, which can't be read back: end the destination "
                             "with :bin or :json",
                             input->name);
    return show_each(input, form);
}

int show_dumps(const char *path, const struct dump_form *form)
{
    bool is_named = strcmp(path, "-") != 0;
    struct input input = {.name = is_named ? path : "standard input", .fd = STDIN_FILENO};

    /* Opening a pipe that nobody writes to would wait for ever. */
    if (is_named) {
        input.fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        if (input.fd < 0)
            return SHOW_NOT_DUMPS;
        fcntl(input.fd, F_SETFL, 0);
    }

    int status = show_input(&input, is_named, form);

    if (is_named)
        close(input.fd);
    buffer_free(&input.held);
    return status;
}
