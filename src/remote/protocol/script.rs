//! Lua scripts, which are called by their digest.

use once_cell::race::OnceBox;

/// Whether a command may be sent again when it is unknown if the server ran it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    /// It is idempotent.
    Safe,
    Never,
}

/// A [`Script`] made of files beside the caller, joined in order: `script!(Safe, "shared.lua", "add.lua")`.
#[macro_export]
macro_rules! script {
    ($retry:ident, $($file:literal),+) => {
        $crate::remote::Script::new($crate::remote::Retry::$retry, concat!($(include_str!($file)),+))
    };
}

pub struct Script {
    pub(super) retry: Retry,
    pub(super) source: &'static str,
    /// Takes no lock, which a fork could leave held.
    digest: OnceBox<String>,
}

impl Script {
    pub const fn new(retry: Retry, source: &'static str) -> Self {
        Self { retry, source, digest: OnceBox::new() }
    }

    pub(super) fn digest(&self) -> &[u8] {
        self.digest.get_or_init(|| Box::new(redis::Script::new(self.source).get_hash().to_owned())).as_bytes()
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
