//! Makes what the library carries inside it: the token table, the keeper program and the driver's guard.

#[cfg(feature = "browser")]
mod driver_guard;
#[cfg(feature = "preview")]
mod keeper;
#[cfg(feature = "preview")]
mod rustc;
#[cfg(feature = "tokenizer")]
mod token_table;

fn main() {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "preview")]
    keeper::build();
    #[cfg(feature = "browser")]
    driver_guard::build();
    #[cfg(feature = "tokenizer")]
    token_table::build();
}
