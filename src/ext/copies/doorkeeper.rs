//! Remembers which keys were offered lately, so that one read only once is never copied.
//!
//! A Bloom filter with three bits in one word, emptied when it has taken its share of keys.

/// About one key in a hundred is then taken for one that was seen.
const KEYS_PER_WORD: usize = 4;

pub struct Doorkeeper {
    words: Box<[u64]>,
    keys: usize,
    /// Changing it forgets every key, at less cost than emptying the words.
    salt: u64,
}

impl Doorkeeper {
    pub fn new(keys: usize) -> Self {
        Self { words: vec![0; keys.div_ceil(KEYS_PER_WORD).max(1)].into(), keys: 0, salt: 0 }
    }

    /// Notes the key, and says whether it was noted before.
    #[inline]
    pub fn has_seen(&mut self, hash: u64) -> bool {
        let (word, bits) = self.place(hash.wrapping_add(self.salt));
        if self.words[word] & bits == bits {
            return true;
        }
        if self.keys >= self.words.len() * KEYS_PER_WORD {
            self.words.fill(0);
            self.keys = 0;
        }
        self.words[word] |= bits;
        self.keys += 1;
        false
    }

    pub fn forget(&mut self) {
        self.salt = self.salt.wrapping_add(0x9e37_79b9_7f4a_7c15);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    #[inline]
    fn place(&self, hash: u64) -> (usize, u64) {
        let word = ((hash >> 32) * self.words.len() as u64) >> 32;
        (word as usize, 1 << (hash >> 14 & 63) | 1 << (hash >> 20 & 63) | 1 << (hash >> 26 & 63))
    }
}
