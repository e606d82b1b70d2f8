//! Exponential back-off between attempts.

use crate::clock::Millis;

pub struct Backoff {
    first: Millis,
    longest: Millis,
    last: Millis,
}

impl Backoff {
    pub const fn new(first: Millis, longest: Millis) -> Self {
        Self { first, longest, last: 0 }
    }

    /// The first pause, and then twice the one before, up to the longest.
    pub fn next_pause(&mut self) -> Millis {
        self.last = (self.last * 2).clamp(self.first, self.longest);
        self.last
    }

    pub fn reset(&mut self) {
        self.last = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_the_longest_until_a_reset() {
        let mut backoff = Backoff::new(2, 10);
        assert_eq!([(); 5].map(|()| backoff.next_pause()), [2, 4, 8, 10, 10]);
        backoff.reset();
        assert_eq!(backoff.next_pause(), 2);
    }
}
