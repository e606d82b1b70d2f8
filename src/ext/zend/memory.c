/* Some builds of PHP do not stop at the allocation that passes memory_limit. They note it, and raise
 * the error when the next opcode runs. Native code that goes on allocating meanwhile is killed at a
 * second, hard limit, with no shutdown functions. Only the headers say which kind a build is. */

#include "php.h"

/* An int that is 1 while the error is waiting to be raised. */
const int *preheat_memory_error_state(void)
{
#ifdef ZEND_HAS_OOM
	_Static_assert(ZEND_OOM_STATE_PENDING == 1 && sizeof(zend_oom_state) == sizeof(int), "as Rust reads it");
	return (const int *) &EG(delayed_oom).state;
#else
	static const int never = 0;
	return &never;
#endif
}

/* Reaches `bytes` in steps, so that one allocation cannot pass both limits at once. */
void preheat_try_allocation(size_t bytes)
{
#ifdef ZEND_HAS_OOM
	size_t step = PG(memory_limit) > 0 ? PG(memory_limit) / 2 : bytes;
	for (size_t size = step; size < bytes && !ZEND_HAS_OOM(); size += step) {
		efree(emalloc(size));
	}
#endif
}

void preheat_raise_memory_error(void)
{
#ifdef ZEND_HAS_OOM
	zend_handle_delayed_oom();
#endif
}
