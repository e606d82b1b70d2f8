//! What a campaign needs from the application.

use super::sales::Sale;
use crate::error::{Error, Result};

pub struct Product {
    pub sku: Vec<u8>,
    pub quantity: i64,
    pub sold: i64,
    /// The whole row, encoded.
    pub payload: Vec<u8>,
}

/// The application's database and hooks.
pub trait Application {
    /// The encoded details.
    fn details(&self) -> Result<Vec<u8>>;
    /// Visits the enabled products.
    fn products(&self, visit: &mut dyn FnMut(Product) -> Result<()>) -> Result<()>;
    fn start(&self) -> Result<()>;
    fn store_sales(&self, sales: &[Sale]) -> Result<()>;
    /// `sold` is each SKU's units, with those sold before warming.
    fn end(&self, sold: &[(Vec<u8>, u64)]) -> Result<()>;
    /// Describes a step's failure so that the tick can go on, or passes on one that must end it.
    fn describe_failure(&self, error: Error) -> Result<String>;
}
