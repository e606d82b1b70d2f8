//! A campaign's loaders and hooks, which its object keeps in private properties.

use ext_php_rs::types::Zval;

use super::values::{self, field};
use crate::error::{Error, Result, quoted};
use crate::ext::codec::Codec;
use crate::ext::exceptions;
use crate::ext::zend::{self, Array, Callable, IntoValue};
use crate::sale::{Application, Product, Sale};

/// In the order of the campaign's private properties.
#[derive(Clone, Copy)]
pub enum Hook {
    Products,
    Details,
    Start,
    Sales,
    End,
}

pub struct Hooks<'a> {
    pub campaign: Zval,
    pub codec: &'a Codec,
}

impl Hooks<'_> {
    /// Null if the application gave no such hook.
    fn call(&self, hook: Hook, arguments: &[Zval]) -> Result<Zval> {
        let closure = zend::slot(&self.campaign, hook as usize);
        Callable::new(&closure).map_or_else(|| Ok(Zval::new()), |closure| closure.call(arguments))
    }

    fn encode(&self, value: &Zval) -> Result<Vec<u8>> {
        let mut payload = Vec::new();
        self.codec.encode(value, &mut payload).map(|()| payload)
    }

    fn product(&self, sku: &[u8], row: &Zval) -> Result<Option<Product>> {
        let Some(quantity) = field(row, "quantity") else {
            return Err(Error::Invalid(format!("product {} must be an array with a quantity", quoted(sku))));
        };
        if !field(row, "enabled").map_or(Ok(true), |enabled| is_enabled(sku, enabled))? {
            return Ok(None);
        }
        // SUM() over no rows is null.
        let sold = field(row, "sold").filter(|sold| !sold.is_null());
        Ok(Some(Product {
            sku: sku.to_vec(),
            quantity: values::units(sku, quantity)?,
            sold: sold.map_or(Ok(0), |sold| values::units(sku, sold))?,
            payload: self.encode(row)?,
        }))
    }
}

/// Not PHP's truthiness, by which 'false' and 'disabled' would go on sale.
fn is_enabled(sku: &[u8], value: &Zval) -> Result<bool> {
    match (value.bool(), value.long().or_else(|| value.str()?.parse().ok())) {
        (Some(enabled), _) => Ok(enabled),
        (_, Some(number @ (0 | 1))) => Ok(number == 1),
        _ => Err(Error::Invalid(format!("'enabled' of product {} must be a bool, 0 or 1", quoted(sku)))),
    }
}

impl Application for Hooks<'_> {
    fn details(&self) -> Result<Vec<u8>> {
        self.encode(&self.call(Hook::Details, &[])?)
    }

    fn products(&self, visit: &mut dyn FnMut(Product) -> Result<()>) -> Result<()> {
        zend::for_each(&self.call(Hook::Products, &[])?, |key, row| {
            let product =
                values::with_id("a SKU", field(row, "sku").unwrap_or(key), |sku| self.product(sku, row));
            product?.map_or(Ok(()), &mut *visit)
        })
    }

    fn start(&self) -> Result<()> {
        self.call(Hook::Start, &[]).map(drop)
    }

    fn store_sales(&self, sales: &[Sale]) -> Result<()> {
        self.call(Hook::Sales, &[values::sales(sales).into_value()]).map(drop)
    }

    fn end(&self, sold: &[(Vec<u8>, u64)]) -> Result<()> {
        self.call(Hook::End, &[Array::map(sold.iter().map(|(sku, units)| (sku, *units))).into_value()])
            .map(drop)
    }

    fn describe_failure(&self, error: Error) -> Result<String> {
        match error {
            Error::Thrown => exceptions::take_description().ok_or(error),
            Error::Fatal | Error::Cancelled => Err(error),
            _ => Ok(error.to_string()),
        }
    }
}
