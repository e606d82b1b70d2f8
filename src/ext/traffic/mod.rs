//! `Preheat\Traffic` and `Preheat\KeyReader`.

mod key_reader;
mod ranking;
mod regex;

pub fn register() {
    ranking::CLASS.register(ranking::METHODS);
    key_reader::CLASS.register(key_reader::METHODS);
}
