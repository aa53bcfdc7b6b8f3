/* The tables' format is in the Linux Standard Base, "Exception Frames", and their instructions are
 * in DWARF 4, section 6.4. */
#include "io_probes/stacks/unwind.h"

#include "base/cursor.h"
#include "base/hash.h"

#if defined(__x86_64__)
enum { FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_ADDRESS = 16 };
#define ADDRESS_BITS UINTPTR_MAX
#elif defined(__aarch64__)
enum { FRAME_POINTER = 29, STACK_POINTER = 31, RETURN_ADDRESS = 30 };

/* The higher bits may hold a signature. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)
#endif

enum { NO_REGISTER = 255, LARGEST_ENTRY = 1 << 20 };

/* The instructions. The first three have their operand in their lower six bits. */
enum {
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
    NOTHING = 0,
    ADVANCE_1 = 2,
    ADVANCE_2,
    ADVANCE_4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    IN_REGISTER,
    REMEMBER,
    RECALL,
    BASE,
    BASE_REGISTER,
    BASE_OFFSET,
    BASE_EXPRESSION,
    EXPRESSION,
    OFFSET_SIGNED,
    TOGGLE_SIGNATURE = 0x2d,
    ARGUMENTS_SIZE,
};

/* In expressions: a load, and the first of the sums of a register and a constant. */
enum { DEREFERENCE = 0x06, REGISTER_PLUS = 0x70 };

static int64_t signed_varint(struct cursor *in)
{
    size_t before = in->left;
    uint64_t value = cursor_varint(in);
    size_t bits = 7 * (before - in->left);

    return (int64_t)(bits && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value);
}

/* Finding a function's entry. */

/* The bytes of an entry, after its length. There are none if they can't be read. */
static struct cursor entry_at(struct reach *reach, const uint8_t *entry)
{
    uint32_t length = 0;

    if (reach_has(reach, entry, sizeof length))
        memcpy(&length, entry, sizeof length);
    if (length > LARGEST_ENTRY || !reach_has(reach, entry, sizeof length + length))
        length = 0;
    return cursor_over(entry + sizeof length, length);
}

/* Every linker writes the index in one form: two words, a count, and then sorted pairs of a
 * function's and its entry's distance from the index. */
static const uint8_t *search_index(struct reach *reach, const uint8_t *index, uintptr_t address,
                                   uintptr_t *function)
{
    static const uint8_t form[] = {1, 0x1b, 0x03, 0x3b};
    const int32_t *words = (const int32_t *)index;
    const int32_t *found = NULL;

    if (!index || !reach_has(reach, index, 3 * sizeof *words) ||
        memcmp(index, form, sizeof form) != 0)
        return NULL;

    for (size_t low = 0, high = (uint32_t)words[2]; low < high;) {
        size_t middle = low + (high - low) / 2;
        const int32_t *pair = words + 3 + 2 * middle;

        if (!reach_has(reach, pair, 2 * sizeof *pair))
            return NULL;
        if ((uintptr_t)(index + pair[0]) <= address) {
            found = pair;
            low = middle + 1;
        } else {
            high = middle;
        }
    }

    *function = found ? (uintptr_t)(index + found[0]) : 0;
    return found ? index + found[1] : NULL;
}

/* What the entries of many functions have in common. */
struct common_entry {
    uint64_t code_step;
    int64_t data_step;
    size_t address_size;
    bool has_extras;
    struct cursor instructions;
};

/* Of an encoded address. The rare ones of varying size give 0. */
static size_t size_of_encoded(uint8_t encoding)
{
    static const uint8_t sizes[8] = {8, 0, 2, 4, 8};

    return sizes[encoding & 7];
}

static bool read_common(struct cursor in, struct common_entry *common)
{
    cursor_u32(&in);

    uint8_t version = cursor_u8(&in);
    const char *letters = (const char *)in.next;

    if (!cursor_take(&in, strnlen(letters, in.left) + 1))
        return false;

    common->code_step = cursor_varint(&in);
    common->data_step = signed_varint(&in);
    common->address_size = sizeof(uintptr_t);
    common->has_extras = *letters == 'z';
    if ((version == 1 ? cursor_u8(&in) : cursor_varint(&in)) != RETURN_ADDRESS)
        return false;

    uint64_t size = common->has_extras ? cursor_varint(&in) : 0;
    struct cursor extras = cursor_over(cursor_take(&in, size), size);

    for (; !in.overrun && *letters; letters++) {
        if (*letters == 'R')
            common->address_size = size_of_encoded(cursor_u8(&extras));
        else if (*letters == 'P')
            cursor_take(&extras, size_of_encoded(cursor_u8(&extras)));
        else if (*letters == 'L')
            cursor_u8(&extras);
    }
    common->instructions = in;
    return !in.overrun && common->address_size >= sizeof(uint32_t);
}

/* Running its instructions. */

struct machine {
    const struct common_entry *common;
    struct unwind_rule rule;
    struct unwind_rule first; /* as the common instructions left it */
    struct unwind_rule *remembered;
    size_t depth;
    int64_t ahead; /* how far the address lies past the instruction that the rule is for */
};

static void set_saved(struct unwind_rule *rule, uint64_t number, struct saved_register saved)
{
    if (number == RETURN_ADDRESS)
        rule->return_address = saved;
    if (number == FRAME_POINTER)
        rule->frame_pointer = saved;
}

static void save_in_frame(struct machine *machine, uint64_t number, int64_t steps)
{
    int32_t offset = (int32_t)((uint64_t)steps * (uint64_t)machine->common->data_step);

    set_saved(&machine->rule, number, (struct saved_register){BY_FRAME, offset});
}

static void restore(struct machine *machine, uint64_t number)
{
    set_saved(&machine->rule, number,
              number == RETURN_ADDRESS ? machine->first.return_address
                                       : machine->first.frame_pointer);
}

/* Of expressions, only those are understood that gcc writes for a frame which aligns its stack: the
 * frame pointer plus a constant, with or without a load. */
static bool read_expression(struct cursor *in, bool has_load, int32_t *offset)
{
    uint64_t size = cursor_varint(in);
    const void *bytes = cursor_take(in, size);
    struct cursor expression = cursor_over(bytes, bytes ? size : 0);
    bool is_known = cursor_u8(&expression) == REGISTER_PLUS + FRAME_POINTER;

    *offset = (int32_t)signed_varint(&expression);
    return is_known && (!has_load || cursor_u8(&expression) == DEREFERENCE) &&
           expression.left == 0 && !expression.overrun;
}

/* An instruction about one saved register. False if the code is no such one. */
static bool change_saved(struct machine *machine, uint8_t code, struct cursor *in)
{
    uint64_t number = cursor_varint(in);
    struct saved_register saved = {NOWHERE, 0};

    switch (code) {
    case OFFSET_EXTENDED:
        save_in_frame(machine, number, (int64_t)cursor_varint(in));
        return true;
    case OFFSET_SIGNED:
        save_in_frame(machine, number, signed_varint(in));
        return true;
    case RESTORE_EXTENDED:
        restore(machine, number);
        return true;
    case SAME_VALUE:
        saved.how = IN_PLACE;
        break;
    case IN_REGISTER:
        cursor_varint(in);
        break;
    case EXPRESSION:
        saved.how = read_expression(in, false, &saved.offset) ? BY_FRAME_POINTER : NOWHERE;
        break;
    default:
        if (code != UNDEFINED)
            return false;
    }
    set_saved(&machine->rule, number, saved);
    return true;
}

static void change_base(struct unwind_rule *rule, uint8_t code, struct cursor *in)
{
    rule->base_is_stored = code == BASE_EXPRESSION;
    if (code == BASE_EXPRESSION)
        rule->base_register =
            read_expression(in, true, &rule->base_offset) ? FRAME_POINTER : NO_REGISTER;
    if (code == BASE || code == BASE_REGISTER)
        rule->base_register = (uint32_t)cursor_varint(in);
    if (code == BASE || code == BASE_OFFSET)
        rule->base_offset = (int32_t)cursor_varint(in);
}

static void advance(struct machine *machine, uint32_t steps)
{
    machine->ahead -= (int64_t)steps * (uint8_t)machine->common->code_step;
}

/* False for an instruction that we don't know. */
static bool run_one(struct machine *machine, struct cursor *in)
{
    uint8_t code = cursor_u8(in);
    uint8_t operand = code % ADVANCE;

    switch (code >= ADVANCE ? code - operand : code) {
    case ADVANCE:
        advance(machine, operand);
        return true;
    case ADVANCE_1:
        advance(machine, cursor_u8(in));
        return true;
    case ADVANCE_2:
        advance(machine, cursor_u16(in));
        return true;
    case ADVANCE_4:
        advance(machine, cursor_u32(in));
        return true;
    case OFFSET:
        save_in_frame(machine, operand, (int64_t)cursor_varint(in));
        return true;
    case RESTORE:
        restore(machine, operand);
        return true;
    case BASE:
    case BASE_REGISTER:
    case BASE_OFFSET:
    case BASE_EXPRESSION:
        change_base(&machine->rule, code, in);
        return true;
    case REMEMBER:
        if (machine->depth == REMEMBERED_RULES)
            return false;
        machine->remembered[machine->depth++] = machine->rule;
        return true;
    case RECALL:
        if (machine->depth == 0)
            return false;
        machine->rule = machine->remembered[--machine->depth];
        return true;
    case ARGUMENTS_SIZE:
        cursor_varint(in);
        return true;
    case NOTHING:
    case TOGGLE_SIGNATURE:
        return true;
    default:
        return change_saved(machine, code, in);
    }
}

static bool run(struct machine *machine, struct cursor in)
{
    while (in.left > 0 && machine->ahead >= 0)
        if (!run_one(machine, &in))
            return false;
    return !in.overrun;
}

static bool find_rule(struct unwinder *unwinder, const struct loaded_object *object,
                      uintptr_t address, struct unwind_rule *rule)
{
    struct reach reach = {0};
    struct common_entry common;
    uintptr_t function = 0;
    const uint8_t *entry = search_index(&reach, object->unwind_index, address, &function);
    struct cursor in = entry ? entry_at(&reach, entry) : (struct cursor){0};
    uint32_t to_common = cursor_u32(&in);

    if (in.overrun || !read_common(entry_at(&reach, entry + sizeof to_common - to_common), &common))
        return false;

    cursor_take(&in, common.address_size);

    uint64_t length = common.address_size == sizeof length ? cursor_u64(&in) : cursor_u32(&in);
    struct machine machine = {&common, .remembered = unwinder->remembered,
                              .ahead = (int64_t)(address - function)};

    if (common.has_extras)
        cursor_take(&in, cursor_varint(&in));
    if (address - function >= length || !run(&machine, common.instructions))
        return false;

    machine.first = machine.rule;
    if (!run(&machine, in))
        return false;

    *rule = machine.rule;
    return true;
}

/* Following a rule. */

/* Another function's frame is no object of ours, and so no sanitizer's business. */
__attribute__((no_sanitize_address)) static bool load(struct unwinder *unwinder, uintptr_t address,
                                                      uintptr_t *word)
{
    if (address % sizeof *word || !reach_has(&unwinder->stack, (const void *)address, sizeof *word))
        return false;

    *word = *(const uintptr_t *)address;
    return true;
}

static bool load_saved(struct unwinder *unwinder, const struct native_frame *frame, uintptr_t base,
                       struct saved_register saved, uintptr_t *word)
{
    if (saved.how != BY_FRAME && saved.how != BY_FRAME_POINTER)
        return false;
    return load(unwinder,
                (saved.how == BY_FRAME ? base : frame->frame_pointer) + (uintptr_t)saved.offset,
                word);
}

bool unwind_step(struct unwinder *unwinder, const struct loaded_object *object,
                 struct native_frame *frame)
{
    uint64_t key = hash_mix(object->mark, frame->at - object->bias);
    struct kept_rule *kept = &unwinder->kept[key % KEPT_RULES];
    const struct unwind_rule *rule = &kept->rule;

    if (kept->key != key && !find_rule(unwinder, object, frame->at, &kept->rule))
        kept->rule.base_register = NO_REGISTER;
    kept->key = key;
    if (rule->base_register != STACK_POINTER && rule->base_register != FRAME_POINTER)
        return false;

    uintptr_t base =
        (rule->base_register == STACK_POINTER ? frame->stack_pointer : frame->frame_pointer) +
        (uintptr_t)rule->base_offset;
    uintptr_t frame_pointer = rule->frame_pointer.how == IN_PLACE ? frame->frame_pointer : 0;
    uintptr_t return_address = 0;

    if ((rule->base_is_stored && !load(unwinder, base, &base)) || base <= frame->stack_pointer ||
        !load_saved(unwinder, frame, base, rule->return_address, &return_address) ||
        !return_address)
        return false;

    load_saved(unwinder, frame, base, rule->frame_pointer, &frame_pointer);
    *frame = (struct native_frame){(return_address & ADDRESS_BITS) - 1, base, frame_pointer};
    return true;
}
