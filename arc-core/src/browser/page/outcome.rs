/// What came of an action.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the address, the document or the current tab changed.
    pub navigated: bool,
    /// What it started that had not finished when waiting ended.
    pub pending: Vec<String>,
    pub(crate) note: Option<String>,
}
