#include "base/reach.h"

#include "base/pages.h"
#include "base/syscall.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>

/* This operation compares a word and then moves no waiters. Every seccomp filter allows futex. */
static bool has_page_of(struct reach *reach, uintptr_t address)
{
    static uint32_t elsewhere;
    uintptr_t page = address / SMALLEST_PAGE + 1;

    if (page == reach->pages[0] || page == reach->pages[1])
        return true;
    if (SYSCALL(futex, address - address % sizeof elsewhere, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0,
                &elsewhere, 0) == -EFAULT)
        return false;

    *reach = (struct reach){{page, reach->pages[0]}};
    return true;
}

static size_t left_in_page(uintptr_t address)
{
    return SMALLEST_PAGE - address % SMALLEST_PAGE;
}

bool reach_has(struct reach *reach, const void *bytes, size_t size)
{
    uintptr_t start = (uintptr_t)bytes;

    for (uintptr_t at = start; at - start < size; at += left_in_page(at))
        if (!has_page_of(reach, at))
            return false;
    return true;
}

bool reach_has_text(struct reach *reach, const char *text)
{
    for (; has_page_of(reach, (uintptr_t)text); text += left_in_page((uintptr_t)text))
        if (strnlen(text, left_in_page((uintptr_t)text)) < left_in_page((uintptr_t)text))
            return true;
    return false;
}

bool reach_has_texts(struct reach *reach, char *const *list)
{
    for (; reach_has(reach, list, sizeof *list); list++)
        if (!*list || !reach_has_text(reach, *list))
            return !*list;
    return false;
}
