//! The pieces that the text of PHP's serializer is made of.

/// What is left to read.
pub struct Text<'a>(pub &'a [u8]);

impl<'a> Text<'a> {
    /// Reads `length:"bytes"`, then `end`.
    pub fn quoted(&mut self, end: u8) -> Option<&'a [u8]> {
        let length = self.number(b':')?;
        self.expect(b'"')?;
        let bytes = self.take(length)?;
        (self.take(2)? == [b'"', end]).then_some(bytes)
    }

    /// Reads `length:"Enum:Case";`.
    pub fn case(&mut self) -> Option<(&'a [u8], &'a [u8])> {
        let name = self.quoted(b';')?;
        let colon = name.iter().position(|byte| *byte == b':')?;
        Some((&name[..colon], &name[colon + 1..]))
    }

    /// Reads `count:{`.
    pub fn open(&mut self) -> Option<usize> {
        let count = self.number(b':')?;
        self.expect(b'{').map(|()| count)
    }

    pub fn number(&mut self, end: u8) -> Option<usize> {
        let digits = self.until(end).filter(|digits| (1..=10).contains(&digits.len()))?;
        digits
            .iter()
            .try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + usize::from(digit - b'0')))
    }

    /// Reads an int or a float, then `;`.
    pub fn parsed<T: std::str::FromStr>(&mut self) -> Option<T> {
        str::from_utf8(self.until(b';')?).ok()?.parse().ok()
    }

    pub fn until(&mut self, end: u8) -> Option<&'a [u8]> {
        let before = self.take(self.0.iter().position(|byte| *byte == end)?)?;
        self.expect(end).map(|()| before)
    }

    pub fn expect(&mut self, byte: u8) -> Option<()> {
        (self.take(1)? == [byte]).then_some(())
    }

    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }
}
