//! `Preheat\Traffic` and `Preheat\KeyReader`.

mod key_reader;
mod ranking;
mod regex;

pub fn register() {
    ranking::register();
    key_reader::register();
}
