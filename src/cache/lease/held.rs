//! The leases that this thread holds, so that a loader cannot wait for itself and a request that
//! dies leaves nobody waiting.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ptr;
use std::sync::{Arc, OnceLock};

use crate::cache::entry::Token;
use crate::cache::levels::StoreRole;
use crate::cache::{Key, Levels};
use crate::clock::Millis;
use crate::error::{Error, Result};
use crate::os;

/// They fit the 2 MiB stack of a Fiber or a Swoole coroutine. The binding refuses sooner on a smaller one.
const MOST_NESTED_LOADS: usize = 200;

/// Where PHP code is running. Only a coroutine lets others run while it waits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Context {
    pub coroutine: Option<i64>,
    pub fiber: usize,
}

/// The leases of one load.
pub(super) struct LeaseSet {
    pub levels: Arc<Levels>,
    pub owner: Token,
    pub leases: Vec<Lease>,
    /// The keys of a batch, for nested loads to look up.
    index: OnceLock<HashSet<Vec<u8>>>,
    forks: u32,
}

pub(super) struct Lease {
    pub key: Key,
    pub generation: Token,
    /// `None` if no store could be used: nobody waits for this load, and its value is not kept.
    pub store: Option<StoreRole>,
    /// The fallback store's limit on the value's life.
    pub max_life: Option<Millis>,
    /// Those of the entry that the key had.
    pub old_tags: Vec<Vec<u8>>,
    /// How long that entry would still have been served.
    pub old_fresh_left: Millis,
}

/// Releases the leases when it is dropped, unless they were settled.
pub(super) struct OpenLeases {
    pub set: Arc<LeaseSet>,
    is_open: bool,
}

impl OpenLeases {
    pub fn new(levels: Arc<Levels>, owner: Token, leases: Vec<Lease>) -> Self {
        let set = LeaseSet { levels, owner, leases, index: OnceLock::new(), forks: os::fork_count() };
        Self { set: Arc::new(set), is_open: true }
    }

    /// Releases the chosen leases. The others have ended already.
    pub fn settle(mut self, pause: Millis, is_chosen: impl Fn(usize) -> bool) {
        self.is_open = false;
        self.set.release(pause, is_chosen);
    }
}

impl Drop for OpenLeases {
    fn drop(&mut self) {
        if self.is_open {
            self.set.release(0, |_| true);
        }
    }
}

/// A load whose loader is running.
struct Holder {
    set: Arc<LeaseSet>,
    context: Context,
    is_reentrant: bool,
}

thread_local!(static HOLDERS: RefCell<Vec<Holder>> = const { RefCell::new(Vec::new()) });

impl LeaseSet {
    /// A forked child does not own what its parent was loading.
    fn is_inherited(&self) -> bool {
        self.forks != os::fork_count()
    }

    /// Fails, though registered, if `context`'s loads are now nested too deep.
    pub fn register(self: &Arc<Self>, context: Context) -> Result<()> {
        HOLDERS.with_borrow_mut(|holders| {
            holders.push(Holder { set: Arc::clone(self), context, is_reentrant: false });
            if holders.iter().filter(|holder| holder.context == context).count() > MOST_NESTED_LOADS {
                let problem = format!("Loaders are nested more than {MOST_NESTED_LOADS} levels deep");
                return Err(Error::Recursion(problem));
            }
            Ok(())
        })
    }

    pub fn unregister(self: &Arc<Self>) {
        HOLDERS.with_borrow_mut(|holders| holders.retain(|holder| !Arc::ptr_eq(&holder.set, self)));
    }

    /// The leases that are in one store, with their indices.
    pub fn in_store(&self, role: StoreRole) -> impl Iterator<Item = (usize, &Lease)> {
        self.leases.iter().enumerate().filter(move |(_, lease)| lease.store == Some(role))
    }

    /// Releases the chosen leases and wakes their waiters. If that fails, the leases expire by themselves.
    fn release(&self, pause: Millis, is_chosen: impl Fn(usize) -> bool) {
        if self.is_inherited() {
            return;
        }
        for role in StoreRole::BOTH {
            let leases = self.in_store(role).filter(|(index, _)| is_chosen(*index));
            let leases: Vec<_> = leases.map(|(_, lease)| (lease.generation, &lease.key)).collect();
            if !leases.is_empty() {
                self.levels.store(role).release(&leases, self.owner, pause);
                leases.iter().for_each(|(_, key)| self.levels.table.wake(&self.levels.wait_key(key, role)));
            }
        }
    }

    fn covers(&self, levels: &Levels, key: &Key) -> bool {
        let keys = || self.leases.iter().map(|lease| lease.key.full.to_vec()).collect();
        let same_store = match (self.levels.client(), levels.client()) {
            (Some(ours), Some(theirs)) => {
                ptr::eq(ours, theirs) || ours.address().identity() == theirs.address().identity()
            }
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        same_store
            && match &self.leases[..] {
                [only] => only.key.full == key.full,
                _ => self.index.get_or_init(keys).contains(&key.full[..]),
            }
    }
}

/// The context on this thread that is loading the key and could not finish if `asking` waited for it.
pub fn blocked_holder(levels: &Levels, key: &Key, asking: Context) -> Option<Context> {
    let is_blocked = |holder: &&Holder| {
        (asking.coroutine.is_none() || asking.coroutine == holder.context.coroutine)
            && !holder.set.is_inherited()
            && holder.set.covers(levels, key)
    };
    HOLDERS.with_borrow(|holders| {
        let mut contexts = holders.iter().rev().filter(is_blocked).map(|holder| holder.context);
        contexts.clone().find(|context| *context == asking).or(contexts.next())
    })
}

/// Lets the innermost loader of `context` ask for its own keys, as code may that never knew it had a lease.
pub fn allow_reentry(context: Context) {
    HOLDERS.with_borrow_mut(|holders| {
        if let Some(innermost) = holders.iter_mut().rfind(|holder| holder.context == context) {
            innermost.is_reentrant = true;
        }
    });
}

/// Whether `asking` is inside a load of the key which has allowed that.
pub fn is_reentry(levels: &Levels, key: &Key, asking: Context) -> bool {
    let is_loading = |holder: &&Holder| holder.context == asking && holder.set.covers(levels, key);
    HOLDERS.with_borrow(|holders| holders.iter().rfind(is_loading).is_some_and(|holder| holder.is_reentrant))
}

/// At the end of a request: releases the leases of loaders that never returned.
pub fn abort_abandoned() {
    for holder in HOLDERS.take() {
        holder.set.release(0, |_| true);
    }
}
