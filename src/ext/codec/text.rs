//! Reads the text of PHP's serializer, a token at a time.

/// What is left to read.
pub struct Text<'a>(pub &'a [u8]);

#[derive(Clone, Copy)]
pub enum TextToken<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// As it is written. Only the making of a plan needs the number.
    Float(&'a [u8]),
    String(&'a [u8]),
    /// So many keys and values follow, and then [`Text::close`].
    Array(usize),
    /// A class, and the same for its properties.
    Object(&'a [u8], usize),
    /// A `Serializable` class, and what it wrote.
    Custom(&'a [u8], &'a [u8]),
    /// The enum's name, and the case's.
    Case(&'a [u8], &'a [u8]),
    /// An earlier object. The text counts values from one, and keys not at all.
    Repeat(usize),
    Reference,
}

impl<'a> Text<'a> {
    #[inline]
    pub fn token(&mut self) -> Option<TextToken<'a>> {
        Some(match self.take(2)? {
            b"N;" => TextToken::Null,
            b"b:" => match self.take(2)? {
                b"0;" => TextToken::Bool(false),
                b"1;" => TextToken::Bool(true),
                _ => return None,
            },
            b"i:" => TextToken::Int(parse(self.until(b';')?)?),
            b"d:" => TextToken::Float(self.until(b';')?),
            b"s:" => TextToken::String(self.quoted(b';')?),
            b"a:" => TextToken::Array(self.open()?),
            b"O:" => TextToken::Object(self.quoted(b':')?, self.open()?),
            b"C:" => {
                let (class, length) = (self.quoted(b':')?, self.open()?);
                let body = self.take(length)?;
                self.close()?;
                TextToken::Custom(class, body)
            }
            b"E:" => {
                let name = self.quoted(b';')?;
                let colon = name.iter().position(|byte| *byte == b':')?;
                TextToken::Case(&name[..colon], &name[colon + 1..])
            }
            b"r:" => TextToken::Repeat(self.number(b';')?),
            b"R:" => self.number(b';').and(Some(TextToken::Reference))?,
            _ => return None,
        })
    }

    pub fn key(&mut self) -> Option<TextToken<'a>> {
        self.token().filter(|key| matches!(key, TextToken::Int(_) | TextToken::String(_)))
    }

    pub fn close(&mut self) -> Option<()> {
        self.expect(b'}')
    }

    /// Reads `length:"bytes"`, then `end`.
    fn quoted(&mut self, end: u8) -> Option<&'a [u8]> {
        let length = self.number(b':')?;
        self.expect(b'"')?;
        let bytes = self.take(length)?;
        (self.take(2)? == [b'"', end]).then_some(bytes)
    }

    /// Reads `count:{`.
    fn open(&mut self) -> Option<usize> {
        let count = self.number(b':')?;
        self.expect(b'{').map(|()| count)
    }

    fn number(&mut self, end: u8) -> Option<usize> {
        let digits = self.until(end).filter(|digits| (1..=10).contains(&digits.len()))?;
        digits
            .iter()
            .try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + usize::from(digit - b'0')))
    }

    fn until(&mut self, end: u8) -> Option<&'a [u8]> {
        let before = self.take(self.0.iter().position(|byte| *byte == end)?)?;
        self.expect(end).map(|()| before)
    }

    fn expect(&mut self, byte: u8) -> Option<()> {
        (self.take(1)? == [byte]).then_some(())
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }
}

pub fn parse<T: std::str::FromStr>(number: &[u8]) -> Option<T> {
    str::from_utf8(number).ok()?.parse().ok()
}
