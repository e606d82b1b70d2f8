//! `Preheat\Reservation` and `Preheat\Phase`.

use crate::ext::zend::Enumeration;
use crate::sale::{Phase, Reservation};

pub static RESERVATION: Enumeration<Reservation, 8> = {
    use Reservation::{Expired, LimitReached, NotLoaded, NotOpen, Released, Reserved, SoldOut, UnknownSku};
    Enumeration::new(
        "Reservation",
        [Reserved, SoldOut, LimitReached, NotOpen, NotLoaded, UnknownSku, Released, Expired],
    )
};

pub static PHASE: Enumeration<Phase, 5> = Enumeration::new(
    "Phase",
    [Phase::Scheduled, Phase::Warming, Phase::Active, Phase::SoldOut, Phase::Ended],
);
