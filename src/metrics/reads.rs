//! Exact counts of reads without an atomic addition, which would be a fifth of a worker hit.
//!
//! A thread claims a stripe of counters by taking a robust mutex and never letting go, so the stripe is
//! free again the moment that it dies, with its counts intact.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use super::events::Read;
use crate::os;
use crate::shm::RobustMutex;

const STRIPES: usize = 256;
/// For all the threads that find no other, with atomic additions.
const COMMON_STRIPE: usize = 0;
const UNCLAIMED: u32 = u32::MAX;

/// One cache line, with a count for each [`Read`].
type Stripe = [AtomicU64; Read::NAMES.len()];
pub(super) type Stripes = [Stripe; STRIPES];
pub(super) type StripeOwners = [RobustMutex; STRIPES];

// This thread's claim: among which owners, at which fork count, and of which stripe.
thread_local!(static CLAIM: Cell<Option<(&'static StripeOwners, u32, usize)>> = const { Cell::new(None) });

/// One thread's way to count reads.
pub struct ReadCounter {
    stripes: &'static Stripes,
    owners: &'static StripeOwners,
    stripe: Cell<&'static Stripe>,
    /// The stripe is this thread's own while the fork count equals this.
    forks: Cell<u32>,
}

impl ReadCounter {
    pub(super) fn new(stripes: &'static Stripes, owners: &'static StripeOwners) -> Self {
        Self { stripes, owners, stripe: Cell::new(&stripes[COMMON_STRIPE]), forks: Cell::new(UNCLAIMED) }
    }

    #[inline]
    pub fn count(&self, read: Read) {
        if self.forks.get() == os::fork_count() {
            let count = &self.stripe.get()[read as usize];
            count.store(count.load(Relaxed) + 1, Relaxed);
        } else {
            self.claim_and_count(read);
        }
    }

    #[cold]
    fn claim_and_count(&self, read: Read) {
        let stripe = claim(self.owners);
        self.stripe.set(&self.stripes[stripe]);
        self.forks.set(if stripe == COMMON_STRIPE { UNCLAIMED } else { os::fork_count() });
        self.stripe.get()[read as usize].fetch_add(1, Relaxed);
    }
}

fn claim(owners: &'static StripeOwners) -> usize {
    match CLAIM.get() {
        Some((known, forks, stripe)) if ptr::eq(known, owners) && forks == os::fork_count() => stripe,
        _ => {
            let stripe = RobustMutex::try_lock_any(&owners[1..]).map_or(COMMON_STRIPE, |(index, guard)| {
                mem::forget(guard);
                index + 1
            });
            CLAIM.set(Some((owners, os::fork_count(), stripe)));
            stripe
        }
    }
}
