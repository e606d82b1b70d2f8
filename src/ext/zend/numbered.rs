//! Signatures as strings and arguments by number, until every method is declared with `methods!`.

use ext_php_rs::types::{ZendStr, Zval};

use super::declaration::Declaration;
use super::{Arg, Call, Callable, Class, IntoValue, Method, Parameter, handler_for, kind};
use crate::clock::Millis;
use crate::error::{Error, Result};

pub struct Numbered(Call);

impl From<Call> for Numbered {
    fn from(call: Call) -> Self {
        Self(call)
    }
}

impl<T> Declaration<T> {
    pub fn method<R: IntoValue, F: Fn(&Call) -> Result<R> + Copy>(self, text: &'static str, body: F) -> Self {
        let (head, rest) = text.split_once('(').expect("a signature has parameters");
        let (parameters, returns) = rest.rsplit_once(')').expect("a signature has parameters");
        let (modifier, name) = head.split_once(' ').unwrap_or(("", head));
        let parameters = parameters.split(',').map(str::trim).filter(|text| !text.is_empty()).map(|text| {
            let (text, default) = text.split_once(" = ").unwrap_or((text, ""));
            let (declared, name) = text.split_once('$').expect("a parameter has a name");
            let declared_type = if declared.ends_with("...") { "...string" } else { declared.trim() };
            Parameter { name, declared_type, default }
        });
        let (parameters, returns) = (parameters.collect::<Vec<_>>().leak(), returns.trim_start_matches(": "));
        let handler = handler_for(move |call: &Numbered| body(&call.0));
        self.methods(vec![Method { modifier, name, parameters, returns, handler }].leak())
    }
}

impl Call {
    pub fn at<T: Copy>(&self, number: usize) -> Arg<'_, T> {
        Arg::new(self, number, None)
    }

    pub fn optional<'a, T>(
        &'a self,
        number: usize,
        read: impl FnOnce(&'a Self, usize) -> Result<T>,
    ) -> Result<Option<T>> {
        if number < self.count() { read(self, number).map(Some) } else { Ok(None) }
    }

    pub fn nullable<'a, T>(
        &'a self,
        number: usize,
        read: impl FnOnce(&'a Self, usize) -> Result<T>,
    ) -> Result<Option<T>> {
        self.at::<bool>(number).nullable().map(|_| read(self, number))
    }

    pub fn value(&self, number: usize) -> &Zval {
        self.at(number).value()
    }
    pub fn string(&self, number: usize) -> Result<&ZendStr> {
        self.at(number).string()
    }
    pub fn bytes(&self, number: usize) -> Result<&[u8]> {
        self.at(number).bytes()
    }
    pub fn rest(&self, first: usize) -> Result<Vec<&[u8]>> {
        self.at(first).all()
    }
    pub fn int(&self, number: usize) -> Result<i64> {
        self.at(number).int()
    }
    pub fn float(&self, number: usize) -> Result<f64> {
        self.at(number).float()
    }
    pub fn bool(&self, number: usize) -> Result<bool> {
        self.at(number).bool()
    }
    pub fn at_least(&self, number: usize, least: u64) -> Result<u64> {
        self.at(number).at_least(least)
    }
    pub fn positive(&self, number: usize) -> Result<f64> {
        self.at(number).positive()
    }
    pub fn not_negative(&self, number: usize) -> Result<f64> {
        self.at(number).not_negative()
    }
    pub fn span(&self, number: usize) -> Result<Millis> {
        self.at(number).duration()
    }
    pub fn span_or_zero(&self, number: usize) -> Result<Millis> {
        self.at(number).duration_or_zero()
    }
    pub fn array(&self, number: usize) -> Result<&Zval> {
        self.at(number).array()
    }
    pub fn iterable(&self, number: usize) -> Result<&Zval> {
        self.at(number).iterable()
    }
    pub fn callable(&self, number: usize) -> Result<Callable<'_>> {
        self.at(number).callable()
    }
    pub fn object<T: 'static>(&self, number: usize, class: &Class<T>) -> Result<&Zval> {
        self.at(number).object(class)
    }
    pub fn type_error(&self, number: usize, expected: &str) -> Error {
        self.at::<kind::Mixed>(number).type_error(expected)
    }
    pub fn value_error(&self, number: usize, problem: &str) -> Error {
        self.at::<kind::Mixed>(number).value_error(problem)
    }
}
