//! preheat: tracks hot keys, warms them, and serves them through a stampede-proof cache.

// The binding is the only user of the core, so without it most of the core looks unused.
// The two public modules are for examples/hit_ratio.rs.
#![cfg_attr(not(feature = "php"), allow(dead_code, unused_imports))]

// Cargo would only warn, and build no library.
#[cfg(all(feature = "php", target_feature = "crt-static"))]
compile_error!("PHP cannot load a static C library: add `-C target-feature=-crt-static` to RUSTFLAGS");

mod cache;
pub mod clock;
mod coherence;
mod earnings;
mod error;
#[cfg(feature = "php")]
#[allow(unsafe_code)]
mod ext;
mod guard;
mod hot;
mod log;
mod messaging;
mod metrics;
mod monitor;
#[allow(unsafe_code)]
mod os;
mod queue;
mod remote;
mod renewal;
mod sale;
#[allow(unsafe_code)]
pub mod shm;
#[cfg(test)]
mod testing;
mod traffic;
mod wait;
mod warm;

#[cfg(feature = "php")]
#[allow(unsafe_code)]
mod registration {
    use ext_php_rs::prelude::{ModuleBuilder, php_module};

    #[php_module]
    pub fn get_module(module: ModuleBuilder) -> ModuleBuilder {
        crate::ext::module::describe(module)
    }
}
