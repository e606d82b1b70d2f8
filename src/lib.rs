//! preheat: tracks hot keys, warms them, and serves them through a stampede-proof cache.

pub mod cache;
pub mod clock;
pub mod coherence;
pub mod error;
#[cfg(feature = "php")]
#[allow(unsafe_code)]
pub mod ext;
pub mod guard;
pub mod hot;
pub mod log;
pub mod messaging;
pub mod metrics;
pub mod monitor;
#[allow(unsafe_code)]
pub mod os;
pub mod queue;
pub mod remote;
pub mod sale;
#[allow(unsafe_code)]
pub mod shm;
#[cfg(test)]
pub mod testing;
pub mod traffic;
pub mod wait;
pub mod warm;

#[cfg(feature = "php")]
#[allow(unsafe_code)]
mod registration {
    use ext_php_rs::prelude::{ModuleBuilder, php_module};

    #[php_module]
    pub fn get_module(module: ModuleBuilder) -> ModuleBuilder {
        crate::ext::module::describe(module)
    }
}
