/* AddressSanitizer ends a program in which another library comes before its own, for fear that its
 * interceptors are bypassed. Ours call on to them, so that check is turned off. A program's own
 * definition of this function, and ASAN_OPTIONS, still win. */
#include "io_probes/interpose.h"
#include "io_probes/traced.h"

EXPORTED const char *sanitizer_defaults(void) __asm__("__asan_default_options");

/* It is called before the sanitizer is ready. */
__attribute__((no_sanitize("address", "thread", "undefined"))) const char *sanitizer_defaults(void)
{
    return "verify_asan_link_order=0";
}

EXPORTED int leak_check_is_off(void) __asm__("__lsan_is_turned_off");

/* The check at exit stops the program's threads with ptrace. Under a tracer it can't, and fails the
 * program. */
int leak_check_is_off(void)
{
    return traced_is_so();
}
