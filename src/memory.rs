//! Where plain ways of using memory are slow.

/// `length` copies of `value`, as [`with_capacity`] places them.
pub fn table<T: Clone>(length: usize, value: T) -> Vec<T> {
    let mut table = with_capacity(length);
    table.resize(length, value);
    table
}

/// In huge pages, where the system gives them for the asking. With small pages, finding a page costs about as much as
/// reading from it: `classify` took 8% longer.
pub fn with_capacity<T>(length: usize) -> Vec<T> {
    let mut table = Vec::<T>::with_capacity(length);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = table.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        if let Some(bytes @ HUGE_PAGE..) = (length * size_of::<T>()).checked_sub(skipped) {
            // SAFETY: the range is inside the vector's allocation, and this advice changes no contents.
            unsafe { libc::madvise(start.add(skipped).cast(), bytes / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE) };
        }
    }
    table
}

/// Has glibc give each large block back when it is freed. It otherwise keeps them for the thread that had them, and a
/// pane on a million posts grew to 575 MB instead of 142.
pub fn give_back_large_blocks() {
    // SAFETY: it only sets one of the allocator's parameters.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}

/// Starts loading `place` into the cache, and does not wait for it. Without that, `classify` took 25% longer.
#[inline(always)]
pub fn prefetch<T>(place: &T) {
    #[cfg(target_arch = "x86_64")]
    for line in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has the instruction, and it changes nothing but the cache.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(place).cast::<i8>().wrapping_add(line)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = place;
}

/// `text.to_owned()`, but an empty text is not copied. Most fields of most posts are empty, and with AVX-512 a copy of
/// nothing to nowhere takes longer than that of a whole post.
#[inline]
pub fn owned(text: &str) -> String {
    if text.is_empty() { String::new() } else { text.to_owned() }
}
