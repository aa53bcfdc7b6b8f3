"""For the tests of `iotree run --syscalls`."""
from summaries import summary

# INLINE(write, fd, buf, 10) is a system call that no library sees. It gives minus an error number.
INLINE = r"""
static inline long inline_call(long number, long a, long b, long c, long d, long e, ...)
{
#ifdef __x86_64__
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e;

    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                  x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;

    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4) : "memory");
    return x0;
#endif
}

#define WORDS(a, b, c, d, e, ...) (long)(a), (long)(b), (long)(c), (long)(d), (long)(e)
#define INLINE(name, ...) inline_call(SYS_##name, WORDS(__VA_ARGS__, 0, 0, 0, 0, 0))
"""


def assert_nothing_is_missing(job):
    document = summary(job)

    assert document["notes"] == []
    assert document["kernel"]["unexplained_read"] == document["kernel"]["unexplained_written"] == 0
