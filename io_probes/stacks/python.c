/* The offsets are those of each release's headers on a 64-bit machine. The tables of lines are
 * described in CPython's Objects/lnotab_notes.txt and Objects/locations.md. */
#include "io_probes/stacks/python.h"

#include "base/compiler.h"
#include "base/symbols.h"
#include "base/syscall.h"

#include <string.h>
#include <sys/uio.h>

enum { OLDEST = 9, SELF_DESCRIBED = 13, NEWEST = 14 };

/* Frames of this owner and higher only mark where C called Python. */
enum { FIRST_MARKER_OWNER = 3, MOST_MARKERS = 16 };

/* What is copied of a frame or a code object, and of a longer thing at a time. */
enum { PIECE = 160 };

/* From an object's type to its length, to the state of a string, and to the bytes of a `bytes`. */
enum { TO_LENGTH = 8, TO_CONTENTS = 24 };

/* From 3.13 on, each is the number of the word of _PyRuntime that holds the offset. */
/* clang-format off */
static const struct python_layout layouts[NEWEST - OLDEST + 1] = {
    /* top within caller code instruction owner file name lines first instructions type ascii */
    {  24,  0,    24,    32,  104,         0,   104, 112, 120,  40,     0,          8,  48},
    {  24,  0,    24,    32,   96,         0,   104, 112, 120,  40,     0,          8,  48},
    {  56,  8,    48,    32,   56,        69,   112, 128, 136,  72,   184,          8,  48},
    {  56,  0,     8,     0,   56,        70,   112, 128, 136,  68,   192,          8,  40},
    {  23,  0,    29,    30,   31,        33,    35,  37,  38,  39,    43,         45,  70},
    {  26,  0,    32,    33,   34,        36,    40,  42,  43,  44,    48,         51,  80},
};
/* clang-format on */

static unsigned minor_version(const struct link_map *object)
{
    const unsigned long *version = symbol_address(object, "Py_Version", NULL);

    if (version)
        return *version >> 24 == 3 ? *version >> 16 & 0xff : 0;
    if (symbol_address(object, "Py_NewRef", NULL))
        return 10;
    return symbol_address(object, "PyFrame_GetCode", NULL) ? 9 : 0;
}

static bool follow_description(struct python *python, const uint64_t *runtime)
{
    enum { IS_FREE_THREADED = 2 };
    uint16_t offsets[sizeof python->at / sizeof(uint16_t)];
    const struct python_layout *at = &python->at;

    if (!runtime || memcmp(runtime, "xdebugpy", sizeof *runtime) != 0)
        return false;

    memcpy(offsets, at, sizeof offsets);
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        offsets[i] = offsets[i] ? (uint16_t)runtime[offsets[i]] : 0;
    memcpy(&python->at, offsets, sizeof offsets);
    python->is_free_threaded = runtime[IS_FREE_THREADED];

    /* A description that we misread must not lead outside what is copied. */
    return MAX(MAX(at->caller, at->code), MAX(at->instruction, at->owner)) < PIECE / 2 &&
           MAX(MAX(at->file, at->name), MAX(at->lines, at->first_line)) + sizeof *runtime <=
               PIECE &&
           at->type < PIECE / 4;
}

void python_recognize(struct python *python, const struct link_map *object)
{
    python->state_of_thread = symbol_address(object, "PyGILState_GetThisThreadState", NULL);

    unsigned minor = python->state_of_thread ? minor_version(object) : 0;

    if (minor < OLDEST || minor > NEWEST)
        return;

    python->code_type = symbol_address(object, "PyCode_Type", NULL);
    python->at = layouts[minor - OLDEST];
    if (minor < SELF_DESCRIBED ||
        follow_description(python, symbol_address(object, "_PyRuntime", NULL)))
        python->minor = minor;
}

/* The thread whose frames are being read. */
static long reader_id;

/* Gives how many bytes could be copied. */
static size_t copy(void *to, uintptr_t from, size_t size)
{
    const struct iovec here = {to, size};
    const struct iovec there = {(void *)from, size};
    long done = from ? SYSCALL(process_vm_readv, reader_id, &here, 1, &there, 1, 0) : 0;

    return done > 0 ? (size_t)done : 0;
}

static uintptr_t word_at(uintptr_t address)
{
    uintptr_t word = 0;

    copy(&word, address, sizeof word);
    return word;
}

static uintptr_t word_in(const uint8_t *piece, size_t offset)
{
    uintptr_t word;

    memcpy(&word, piece + offset, sizeof word);
    return word;
}

/* Frames. */

uintptr_t python_top_frame(const struct python *python)
{
    reader_id = SYSCALL(gettid);

    uintptr_t state = (uintptr_t)python->state_of_thread();
    uintptr_t top = state ? word_at(state + python->at.top_frame) : 0;
    bool is_record = python->minor == 11 || python->minor == 12;

    return is_record && top ? word_at(top + python->at.top_frame_within) : top;
}

/* A free-threaded interpreter may run a thread's own copy of the code. The offset then means
 * nothing, and such a frame gets its function's first line. */
static int32_t offset_of(const struct python *python, uintptr_t code, uintptr_t instruction)
{
    enum { LONGEST_CODE = 1 << 24 };
    uintptr_t offset = instruction - code - python->at.instructions;

    if (python->minor < 11)
        return (int32_t)(python->minor == 10 ? 2 * (uint32_t)instruction : (uint32_t)instruction);
    return offset < LONGEST_CODE ? (int32_t)offset : -1;
}

bool python_read_frame(const struct python *python, uintptr_t *next, struct python_frame *frame)
{
    const struct python_layout *at = &python->at;
    size_t frame_size = MAX(at->instruction + sizeof(uintptr_t), at->owner + 1U);
    uint8_t piece[PIECE] = {0};

    for (unsigned markers = 0; markers < MOST_MARKERS; markers++) {
        if (copy(piece, *next, frame_size) != frame_size)
            return false;

        /* From 3.14 on, a reference has flags in its lowest bits. */
        uintptr_t code = word_in(piece, at->code) & ~(uintptr_t)3;
        uintptr_t instruction = word_in(piece, at->instruction);

        *next = word_in(piece, at->caller);
        if (at->owner && piece[at->owner] >= FIRST_MARKER_OWNER)
            continue;
        if (copy(piece, code, PIECE) != PIECE ||
            word_in(piece, at->type) != (uintptr_t)python->code_type)
            return false;

        *frame = (struct python_frame){
            word_in(piece, at->name), word_in(piece, at->file), word_in(piece, at->lines),
            (int32_t)word_in(piece, at->first_line), offset_of(python, code, instruction)};
        return true;
    }
    return false;
}

/* Strings and tables, which are read a piece at a time. */

struct piecewise {
    uintptr_t next;
    size_t left;
    size_t at;
    size_t size;
    uint8_t piece[PIECE];
};

static bool has_more(const struct piecewise *in)
{
    return in->left > 0 || in->at < in->size;
}

/* 0 past the end. */
static uint8_t next_byte(struct piecewise *in)
{
    if (in->at == in->size) {
        in->size = copy(in->piece, in->left ? in->next : 0, MIN(in->left, PIECE));
        in->left = in->size ? in->left - in->size : 0;
        in->next += in->size;
        in->at = 0;
    }
    return in->size ? in->piece[in->at++] : 0;
}

/* A path's bytes that were no UTF-8 are kept as lone surrogates, and get their old values back. */
static char *put_character(char *text, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    bool is_byte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff);
    unsigned more = is_byte ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

    *text++ = (char)(code == '\n' || code == 0 ? ' ' : leads[more] | code >> 6 * more);
    while (more-- > 0)
        *text++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return text;
}

char *python_put_text(const struct python *python, uintptr_t string, char *text, size_t room)
{
    enum { WIDEST = 4, IS_ASCII = 1 << 4, WIDE_HEADER = 16, OLD_WIDE_HEADER = 24 };
    uintptr_t type = string + python->at.type;
    uintptr_t state =
        word_at(type + TO_CONTENTS) >> (python->is_free_threaded && python->minor > 13 ? 8 : 2);
    size_t width = MIN(state & 7, WIDEST);
    size_t length = word_at(type + TO_LENGTH);
    struct piecewise in = {string + python->at.ascii_size, .left = MIN(length, room) * width};

    if (!(state & IS_ASCII))
        in.next += python->minor < 12 ? OLD_WIDE_HEADER : WIDE_HEADER;

    for (const char *end = text + room; has_more(&in) && text + WIDEST <= end;) {
        uint32_t code = 0;

        for (size_t i = 0; i < width; i++)
            code |= (uint32_t)next_byte(&in) << 8 * i;
        text = put_character(text, code);
    }
    return text;
}

/* In 3.9 a pair of bytes says how far on the line changes, and by how much. In 3.10 it gives the
 * length of a range, and the change at its start. */
static int64_t lines_by_pairs(struct piecewise *in, int32_t offset, bool has_ranges)
{
    enum { NO_LINE = -128 };
    int64_t lines = 0;

    for (int64_t end = 0; has_more(in) && end <= offset;) {
        end += next_byte(in);

        int byte = next_byte(in);
        int change = byte > INT8_MAX ? byte - (UINT8_MAX + 1) : byte;

        if (has_ranges ? change != NO_LINE : end <= offset)
            lines += change;
    }
    return lines;
}

/* Six bits a byte, lowest first; the lowest of all is the sign. */
static int64_t signed_number(struct piecewise *in)
{
    enum { MORE = 64, LONGEST = 30 };
    int64_t value = 0;
    uint8_t byte = MORE;

    for (unsigned shift = 0; (byte & MORE) && shift <= LONGEST; shift += 6) {
        byte = next_byte(in);
        value |= (int64_t)(byte % MORE) << shift;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* From 3.11 on, only the first byte of an entry has its highest bit set. It holds the entry's form,
 * and the number of two-byte units that it covers. */
static int64_t lines_by_locations(struct piecewise *in, int32_t offset)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14, FIRST_BYTE = 128 };
    int64_t lines = 0;

    for (int64_t end = 0; has_more(in) && end <= offset;) {
        uint8_t first = next_byte(in);
        int form = first >> 3 & 15;

        if (first < FIRST_BYTE)
            continue;

        end += 2 * (int64_t)((first & 7) + 1);
        if (form == NO_COLUMNS || form == LONG_FORM)
            lines += signed_number(in);
        else if (form > SAME_LINE && form < NO_COLUMNS)
            lines += form - SAME_LINE;
    }
    return lines;
}

uint32_t python_line(const struct python *python, const struct python_frame *frame)
{
    enum { LONGEST_TABLE = 1 << 20 };
    uintptr_t type = frame->lines + python->at.type;
    size_t length = word_at(type + TO_LENGTH);
    struct piecewise in = {type + TO_CONTENTS, .left = MIN(length, LONGEST_TABLE)};
    int64_t line = frame->first_line +
                   (python->minor < 11 ? lines_by_pairs(&in, frame->offset, python->minor == 10)
                                       : lines_by_locations(&in, frame->offset));

    return (uint32_t)MAX(line, 0);
}
