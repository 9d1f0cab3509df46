//! Why an element does not take an action.

use serde::Deserialize;

use super::quote::{address, quoted};

/// Why an element does not take an action. It displays as the rest of a sentence about the element.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// It has been removed.
    #[error("is no longer in the page")]
    Gone,
    /// It is no longer what its ref was given for.
    #[error("has changed its role, its name or its row")]
    Changed,
    /// The listing that named it has ended.
    #[error("belongs to a listing that has been forgotten")]
    Forgotten,
    /// It is not drawn, or lies off the page.
    #[error("is hidden, or lies where it cannot be scrolled into view")]
    Hidden,
    /// An ancestor that a person cannot scroll cuts it off.
    #[error("is cut off by {}, which a person cannot scroll", address(selector, 80))]
    #[non_exhaustive]
    Clipped {
        /// The ancestor's tag, with its id or class.
        selector: String,
    },
    /// It is disabled.
    #[error("is disabled")]
    Disabled,
    /// Its style is `pointer-events: none`.
    #[error("ignores the pointer (pointer-events: none)")]
    Inert,
    /// Another element would get the input.
    #[error("is covered by {} {}", address(selector, 80), quoted(text, 80))]
    #[non_exhaustive]
    Covered {
        /// The other element's tag, with its id or class.
        selector: String,
        /// Its name or its text.
        text: String,
    },
    /// It left the pointer's place each time that the pointer came.
    #[error("moved away from the pointer, and was not clicked")]
    Missed,
    /// It is a field that cannot be edited.
    #[error("is read-only")]
    ReadOnly,
    /// The text would have gone elsewhere.
    #[error("did not take the focus")]
    Unfocused,
    /// It is a file input.
    #[error("is a file input, and Arc uploads no files")]
    Upload,
    /// It is no field.
    #[error("takes no text")]
    NotAField,
    /// It has no options.
    #[error("is not a <select>, a list box or a combobox")]
    NotASelect,
    /// The text is not of the form that it takes.
    #[error("takes {form}")]
    #[non_exhaustive]
    Malformed {
        /// Such as `YYYY-MM-DD`.
        form: String,
    },
    /// None of its options has that label or value.
    #[error("has no such option; it has {}", listed(options))]
    #[non_exhaustive]
    NoOption {
        /// The labels of the first 20.
        options: Vec<String>,
    },
    /// The option cannot be chosen.
    #[error("has that option disabled")]
    DisabledOption,
    /// It is an option in the menu of a `<select>`.
    #[error("is in the menu of a <select>, which the browser draws outside the page")]
    InMenu,
    /// The point that was measured from it lies outside it, where nothing can be shown.
    #[error("has no such point, and the point cannot be scrolled into view")]
    PointOutOfView,
}

fn listed(options: &[String]) -> String {
    match options {
        [] => "none that show".into(),
        _ => options.iter().map(|label| quoted(label, 60)).collect::<Vec<_>>().join(" "),
    }
}
