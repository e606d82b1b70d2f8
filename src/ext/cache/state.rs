//! What a `Cache` object holds.

use std::cell::Cell;
use std::rc::Rc;

use ext_php_rs::types::Zval;

use super::definitions::{Defined, Definitions};
use crate::cache::{Cache, Definition, LoadOptions, Loaded, MOST_TAGS, Scratch, Tags};
use crate::coherence::Watch;
use crate::error::Result;
use crate::ext::codec::Codec;
use crate::ext::copies::Copies;
use crate::ext::images::ImageReader;
use crate::ext::zend::{self, Arg, Callable, Class, kind};

pub static CLASS: Class<State> = Class::new("Cache");
pub(super) const FALLBACK_SLOT: usize = 0;
pub(super) const DEFINITIONS_SLOT: usize = 1;
pub(super) const DEFER_SLOT: usize = 2;

pub struct State {
    pub core: Cache,
    pub definitions: Definitions,
    pub(super) codec: Codec,
    pub(super) copies: Copies,
    pub(super) images: Option<Rc<ImageReader>>,
    /// Tells this address, prefix and codec from others among the copies and the images.
    pub(super) scope: u64,
    pub(super) watch: Option<&'static Watch>,
    /// The buffer that reads of shared memory reuse.
    pub(super) scratch: Cell<Option<Box<Scratch>>>,
    pub(super) decodes: Cell<u64>,
}

impl State {
    pub(super) fn encode(&self, value: &Zval) -> Result<Vec<u8>> {
        // Enough for a typical row, which would otherwise be copied at each doubling.
        let mut payload = Vec::with_capacity(512);
        self.codec.encode(value, &mut payload).map(|()| payload)
    }

    /// A loader's value with the settings of its `Entry`. Without settings, nothing is stored.
    pub fn to_store(&self, value: &Zval, settings: Option<Loaded>) -> Result<Loaded> {
        let Some(settings) = settings else { return Ok(Loaded::default()) };
        self.core.check_tags(&settings.tags)?;
        Ok(Loaded { payload: self.encode(value)?, ..settings })
    }

    /// Reads the arguments `$ttl` and `$tags`.
    #[inline(always)]
    pub(super) fn options(&self, ttl: Arg<Option<f64>>, tags: Arg<kind::Array>) -> Result<LoadOptions> {
        let (ttl, tags) = (ttl.map(Arg::duration)?, tags.items(|list| self.tags(list))?);
        Ok(LoadOptions { ttl, tags, ..LoadOptions::default() })
    }

    /// `tags` is a list for all the keys, or a closure that gives each key's.
    pub fn defined(&self, mut definition: Definition, loader: Zval, tags: &Zval) -> Result<Defined> {
        let mut closure = Zval::new();
        if tags.is_array() {
            definition.options.tags = self.tags(tags)?;
        } else {
            self.core.levels.codec.check_carries("tags")?;
            closure = tags.shallow_clone();
        }
        Ok(Defined { definition: Rc::new(definition), loader, tags: closure })
    }

    /// What a definition's closure gives for one key.
    pub fn tags_of(&self, closure: Callable, name: &Zval) -> Result<Tags> {
        let tags = closure.call(&[name.shallow_clone()])?;
        if !tags.is_array() {
            let returned = zend::type_name(&tags);
            return Err(zend::type_error(&format!(
                "A closure for tags must return an array, not {returned}"
            )));
        }
        self.tags(&tags)
    }

    fn tags(&self, list: &Zval) -> Result<Tags> {
        let mut tags = Vec::new();
        zend::for_each_key(list, |tag| {
            tags.push(tag.to_vec());
            if tags.len() > MOST_TAGS { self.core.check_tags(&tags) } else { Ok(()) }
        })?;
        self.core.check_tags(&tags).map(|()| tags)
    }
}
