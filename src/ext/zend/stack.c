#include "php.h"
#include "zend_fibers.h"

/* The lowest and highest address of the running stack, as far as the engine keeps track. Otherwise
 * `bounds` is left alone, or gets those of a stack that is not running. */
void preheat_engine_stack(size_t bounds[2])
{
#ifdef ZEND_CHECK_STACK_LIMIT
	if (EG(stack_limit)) {
		bounds[0] = (size_t) EG(stack_limit) - EG(reserved_stack_size);
		bounds[1] = (size_t) EG(stack_base);
	}
#else
	/* How zend_fibers.c starts a zend_fiber_stack. */
	const struct { void *pointer; size_t size; } *stack =
		EG(active_fiber) ? (void *) EG(active_fiber)->context.stack : NULL;
	if (stack) {
		bounds[0] = (size_t) stack->pointer;
		bounds[1] = bounds[0] + stack->size;
	}
#endif
}

/* From 8.3 the engine throws when it nears a limit, which must be on the running stack. This puts
 * the limit on `bounds`, and gives them those that it was on. */
void preheat_swap_engine_stack(size_t bounds[2])
{
#ifdef ZEND_CHECK_STACK_LIMIT
	if (EG(stack_limit)) {
		size_t start = bounds[0], end = bounds[1];
		preheat_engine_stack(bounds);
		EG(stack_limit) = (void *) (start + EG(reserved_stack_size));
		EG(stack_base) = (void *) end;
	}
#else
	(void) bounds;
#endif
}
