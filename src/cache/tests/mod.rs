mod entry;
mod pattern;
mod policy;
mod stores;
mod validator;
