pub(super) mod child;
mod fingerprint;
mod mapping;
mod mutex;
mod segment;
