/* Rust compares slices with bcmp. musl's takes one byte at a time, which is half the time of a hit.
 * Hidden, so that this one serves our library alone. */

#include <stddef.h>
#include <stdint.h>

typedef uint64_t __attribute__((may_alias, aligned(1))) word;

__attribute__((visibility("hidden"))) int bcmp(const void *left, const void *right, size_t length)
{
	const unsigned char *a = left, *b = right;
	if (length < sizeof(word)) {
		int difference = 0;
		for (size_t at = 0; at < length; at++) {
			difference |= a[at] ^ b[at];
		}
		return difference;
	}
	/* The last word may overlap the one before. */
	size_t last = length - sizeof(word);
	for (size_t at = 0; at < last; at += sizeof(word)) {
		if (*(const word *) (a + at) != *(const word *) (b + at)) {
			return 1;
		}
	}
	return *(const word *) (a + last) != *(const word *) (b + last);
}
