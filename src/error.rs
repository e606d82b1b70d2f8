//! Every way an operation can fail. `ext::zend::exceptions` maps each to what PHP sees.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller's mistake: a bad argument, or input past a limit.
    #[error("{0}")]
    Invalid(String),
    /// Redis gave no answer: no connection, a timeout or an open breaker.
    #[error("{0}")]
    Unreachable(String),
    /// Redis answered with an error, or with something that makes no sense.
    #[error("{0}")]
    Refused(String),
    /// A wait for another caller went past its limit.
    #[error("{0}")]
    Timeout(String),
    /// A loader asked for the key that it is loading.
    #[error("{0}")]
    Recursion(String),
    /// The cap on loads a second was reached.
    #[error("{0}")]
    Overload(String),
    /// Shared memory is missing, full or stuck.
    #[error("{0}")]
    SharedMemory(String),
    /// The coroutine was cancelled while it waited.
    #[error("the coroutine was cancelled")]
    Cancelled,
    /// The application's code threw or called `exit()`. The exception is pending in PHP.
    #[error("the application threw an exception")]
    Thrown,
    /// PHP hit a fatal error. Return at once: the bail-out resumes when Rust's frames are gone.
    #[error("PHP hit a fatal error")]
    Fatal,
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// Whether the store is at fault, so that a read becomes a miss and a write `false`.
    pub fn is_backend_failure(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Refused(_) | Self::SharedMemory(_))
    }
}

/// A user's bytes as they appear in a message: quoted, escaped and cut to a readable length.
pub fn quoted(bytes: &[u8]) -> String {
    const SHOWN: usize = 120;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN)]);
    format!("{text:?}{}", if bytes.len() > SHOWN { "..." } else { "" })
}
