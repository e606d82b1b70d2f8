//! `Stock`, `Campaign` and their enums.

mod application;
mod campaign;
mod enums;
mod stock;
mod values;

pub fn register() {
    enums::RESERVATION.register();
    enums::PHASE.register();
    stock::register();
    campaign::register();
}
