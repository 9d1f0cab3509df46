//! Makes the two things that the library carries inside it: the token table and the keeper program.

#[cfg(feature = "preview")]
mod keeper;

fn main() {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "preview")]
    keeper::build();
}
