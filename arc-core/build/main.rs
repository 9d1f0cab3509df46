//! Makes the two things that the library carries inside it: the token table and the keeper program.

#[cfg(feature = "preview")]
mod keeper;
#[cfg(feature = "tokenizer")]
mod token_table;

fn main() {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "preview")]
    keeper::build();
    #[cfg(feature = "tokenizer")]
    token_table::build();
}
