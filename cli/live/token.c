#include "cli/live/token.h"

#include "base/affix.h"
#include "cli/command.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define WHITE_SPACE " \t\r\n\v\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

const char *secret_read(const char *path, char *text, size_t room)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    size_t size = 0;
    ssize_t got = 0;

    if (fd < 0)
        return strerror(errno);

    fcntl(fd, F_SETFL, 0);
    while (size < room && (got = read(fd, text + size, room - size)) > 0)
        size += (size_t)got;

    int error = got < 0 ? errno : 0;

    close(fd);
    if (error || size == room)
        return error ? strerror(error) : "it is too long";

    text[size] = '\0';
    if (strlen(text) < size)
        return "it is not text";
    return text[strspn(text, WHITE_SPACE)] ? NULL : "it is empty";
}

static const char *take_line(struct token *token, const char *text)
{
    text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    text += strspn(text, WHITE_SPACE);

    size_t length = strlen(text);

    while (length > 0 && strchr(WHITE_SPACE, text[length - 1]))
        length--;
    if (length == 0 || length > LONGEST_TOKEN)
        return length ? "it is too long" : "it is empty";

    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == '\x7f')
            return "it has several lines, or a control character";

    memcpy(token->text, text, length);
    return NULL;
}

bool token_read(struct token *token, const char *path)
{
    char text[2 * LONGEST_TOKEN] = "";
    const char *problem = secret_read(path, text, sizeof text);

    *token = (struct token){0};
    if (!problem)
        problem = take_line(token, text);
    if (problem)
        command_error("can't take a token from %s: %s", path, problem);
    return !problem;
}

/* Both are padded with zeros, and every byte is compared. */
bool token_matches(const struct token *token, const char *offered)
{
    struct token padded = {0};
    volatile unsigned char differences = 0;

    memcpy(padded.text, offered, strnlen(offered, sizeof padded.text));
    for (size_t i = 0; i < sizeof padded.text; i++)
        differences |= (unsigned char)(padded.text[i] ^ token->text[i]);
    return differences == 0;
}
