use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{FaultKind, LayoutFault, LayoutReport};
use crate::error::{Remedy, Result};
use crate::text::counted;
use crate::tools::browser::failure;
use crate::tools::browser::reply::overrides_note;
use crate::tools::{Call, Note, Reply, Spec, Tool};

/// What a sweep of any page may cost, unless its widths were chosen.
const SWEEP_TOKENS: usize = 500;

/// `arc_browser_inspect` with `what: layout`: tries the page at many widths, and tells what looks broken.
///
/// ```no_run
/// # async fn example(agent: arc_core::Agent) -> arc_core::Result<()> {
/// for fault in &agent.call(arc_core::tools::InspectLayout::new()).await?.faults {
///     println!("{} {} from {} to {} px", fault.element, fault.kind, fault.from_width, fault.to_width);
/// }
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct InspectLayout {
    widths: Option<Vec<u32>>,
}

impl InspectLayout {
    /// Tries widths from 320 to 1,440 pixels, and both sides of each of the page's breakpoints.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reports on these widths only: up to 50, of 100 to 8,000 pixels.
    #[must_use]
    pub fn widths(self, widths: impl IntoIterator<Item = u32>) -> Self {
        Self { widths: Some(widths.into_iter().collect()) }
    }
}

/// The reply to [`InspectLayout`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LayoutFaults {
    /// One for each cause, the worst first.
    pub faults: Vec<ListedFault>,
    /// How many lesser faults did not fit the reply.
    pub omitted: usize,
    /// The widths at which the page was judged.
    pub widths: Vec<u32>,
    /// The page was too large or too slow to be judged whole at every width.
    pub partial: bool,
    /// The page's own scripts changed its controls when it was resized, and did not change them back.
    pub disturbed: bool,
}

/// Something that a person would see as broken.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedFault {
    /// What is wrong.
    pub kind: FaultKind,
    /// The description of what suffers from it or, if that is not in the tree, its selector and text.
    pub element: String,
    /// The same for what covers or cuts it, the box that it leaves, or the box that is too wide for the screen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<String>,
    /// The narrowest width at which it shows.
    pub from_width: u32,
    /// The widest.
    pub to_width: u32,
    /// The first and last width of each stretch in which it shows, if there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<[u32; 2]>,
}

impl From<&LayoutFault> for ListedFault {
    fn from(fault: &LayoutFault) -> Self {
        let ranges = fault.widths.iter().filter(|_| fault.widths.len() > 1);
        Self {
            kind: fault.kind,
            element: fault.element.to_string(),
            other: fault.other.as_ref().map(ToString::to_string),
            from_width: *fault.span().start(),
            to_width: *fault.span().end(),
            ranges: ranges.map(|range| [*range.start(), *range.end()]).collect(),
        }
    }
}

impl Tool for InspectLayout {
    type Output = LayoutFaults;

    const SPEC: Spec = super::spec("layout");

    async fn run(self, call: Call) -> Result<Reply<LayoutFaults>> {
        let asked = self.widths.unwrap_or_default();
        let mut tab = call.room.sessions.page(call.agent()).await?;
        call.progress("trying the page's widths");
        let report = tab.sweep_at(&asked).await.map_err(|error| failure::explained(&call, error))?;
        let mut notes: Vec<_> = overrides_note(&tab).into_iter().chain(notes_on(&report)).collect();
        let LayoutReport { faults, widths, partial, disturbed, .. } = report;

        let limit = if asked.is_empty() { SWEEP_TOKENS.min(call.allowance()) } else { call.allowance() };
        let mut page = crate::budget::Page::new(call.room.services.counter.clone(), limit);
        page.set_aside(&notes.iter().map(|note| format!("{note}\n")).collect::<String>());
        page.reserve(&lesser(faults.len(), 1440).to_string());
        page.push(&heading(faults.len(), &widths));
        let shown = faults.iter().take_while(|fault| page.push(&fault.to_string())).count();
        let omitted = faults.len() - shown;
        notes.extend(faults.get(shown).map(|next| lesser(omitted, next.measured_at)));
        let faults = faults[..shown].iter().map(ListedFault::from).collect();
        Ok(Reply::new(page.finish(), LayoutFaults { faults, omitted, widths, partial, disturbed })
            .with_notes(notes))
    }
}

fn heading(faults: usize, widths: &[u32]) -> String {
    let found = if faults == 0 { "no layout faults".into() } else { counted(faults, "layout fault") };
    match widths {
        [first, _, .., last] => format!("{found} in {} widths from {first} to {last} px", widths.len()),
        [first, last] => format!("{found} at {first} and {last} px"),
        [only] => format!("{found} at {only} px"),
        [] => "no width could be tried in time".into(),
    }
}

fn lesser(count: usize, width: u32) -> Note {
    let all = Remedy::repeat("all at one width", "widths", vec![width]);
    Note::new(format!("{} not shown", counted(count, "lesser fault"))).with_remedy(all)
}

fn notes_on(report: &LayoutReport) -> Vec<Note> {
    let partial = "the page is too large or too slow to be judged whole, so it may have more faults";
    let disturbed = "the page's own scripts changed its controls when it was resized";
    let look = Remedy::call("see it as it is now", "arc_browser_snapshot");
    let partial = report.partial.then(|| Note::new(partial));
    partial.into_iter().chain(report.disturbed.then(|| Note::new(disturbed).with_remedy(look))).collect()
}
