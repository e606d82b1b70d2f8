//! Tests `compare.c`, which is the `bcmp` of a build for musl.

unsafe extern "C" {
    fn bcmp(left: *const u8, right: *const u8, length: usize) -> libc::c_int;
}

#[test]
fn a_difference_counts_only_within_the_length() {
    let left: Vec<u8> = (0..64).collect();
    for changed in 0..left.len() {
        let mut right = left.clone();
        right[changed] ^= 0x80;
        for start in 0..8 {
            for end in start..=left.len() {
                let length = std::hint::black_box(end - start);
                // SAFETY: both vectors hold the range.
                let outcome = unsafe { bcmp(left[start..].as_ptr(), right[start..].as_ptr(), length) };
                assert_eq!(outcome != 0, (start..end).contains(&changed), "{changed} in {start}..{end}");
            }
        }
    }
}
