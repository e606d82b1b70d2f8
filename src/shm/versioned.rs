//! Two numbers in one word, so that a process that dies changes both or neither.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::shared_struct;

/// Enough for 34 years of milliseconds since boot.
const VALUE_BITS: u32 = 40;
pub const VALUE_MASK: u64 = (1 << VALUE_BITS) - 1;
pub const VERSION_MASK: u32 = (1 << (u64::BITS - VALUE_BITS)) - 1;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Versioned {
    pub version: u32,
    pub value: u64,
}

impl Versioned {
    #[inline]
    fn unpack(word: u64) -> Self {
        Self { version: (word >> VALUE_BITS) as u32, value: word & VALUE_MASK }
    }

    fn pack(self) -> u64 {
        u64::from(self.version) << VALUE_BITS | self.value & VALUE_MASK
    }
}

/// Wraps around, and is never zero.
pub fn next_version(version: u32) -> u32 {
    version % VERSION_MASK + 1
}

shared_struct! {
    pub struct AtomicVersioned {
        word: AtomicU64,
    }
}

impl AtomicVersioned {
    #[inline]
    pub fn load(&self) -> Versioned {
        Versioned::unpack(self.word.load(SeqCst))
    }

    pub fn store(&self, pair: Versioned) {
        self.word.store(pair.pack(), SeqCst);
    }

    /// Stores and returns what `change` makes of the pair, unless it declines.
    pub fn update(&self, change: impl Fn(Versioned) -> Option<Versioned>) -> Option<Versioned> {
        let before = self
            .word
            .fetch_update(SeqCst, SeqCst, |word| change(Versioned::unpack(word)).map(Versioned::pack));
        before.ok().map(Versioned::unpack).and_then(change)
    }

    pub fn replace(&self, expected: Versioned, pair: Versioned) -> bool {
        self.word.compare_exchange(expected.pack(), pair.pack(), SeqCst, SeqCst).is_ok()
    }
}
