//! What a cache counts, with the names that `stats()` and the host's metrics use.

macro_rules! events {
    ($(#[$doc:meta])* $kind:ident { $($event:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy)]
        pub enum $kind { $($event),* }

        impl $kind {
            pub const NAMES: [&str; [$($name),*].len()] = [$($name),*];
        }
    };
}

events! {
    /// Events of the read path, which each thread counts in a stripe of its own.
    Read {
        WorkerHit = "worker_hits",
        SharedHit = "shared_hits",
        RemoteHit = "remote_hits",
        NullHit = "null_hits",
        Miss = "misses",
        StaleServe = "stale_serves",
        OutageServe = "outage_serves",
        FilterRejection = "filter_rejections",
    }
}

events! {
    /// Events that come with a load or a round trip, beside which an atomic addition costs nothing.
    Counter {
        Loads = "loads",
        LoadErrors = "load_errors",
        LoadsShed = "loads_shed",
        LeaseWaits = "lease_waits",
        LeaseTakeovers = "lease_takeovers",
        RefusedWrites = "refused_writes",
        Writes = "writes",
        Errors = "errors",
    }
}
