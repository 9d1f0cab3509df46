//! A room's `deny` globs, and those it inherits from the rooms around it.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::error::{Error, Result};
use crate::text;

/// One room's globs, with the way from that room's folder down to the folder they are applied in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct DenyRule {
    /// Empty for a room's own globs.
    pub way_down: String,
    pub globs: Vec<String>,
}

/// Compiled rules. A path that any of them denies is denied: one room's `!` cannot undo another's glob.
#[derive(Debug, Default)]
pub(crate) struct Deny {
    matchers: Vec<Matcher>,
    /// Whether an outer room denies the work folder itself.
    covers_everything: bool,
}

/// One reading of one room's globs.
#[derive(Debug)]
struct Matcher {
    fold: fn(&str) -> String,
    /// Folded, and ending in `/` unless it is empty.
    way_down: String,
    globs: Gitignore,
}

impl Deny {
    pub(crate) fn new(rules: &[DenyRule]) -> Result<Self> {
        let mut matchers = Vec::new();
        for rule in rules.iter().filter(|rule| !rule.globs.is_empty()) {
            matchers.push(Matcher::new(rule, lowercase)?);
            // Full folding hides more, such as STRASSE for straße. But by itself it would also let
            // a `!` reveal more, and change what `?` matches, so both readings apply.
            matchers.push(Matcher::new(rule, text::fold_case)?);
        }
        let covers_everything = matchers.iter().any(|matcher| matcher.denies_a_folder_of(&matcher.way_down));
        Ok(Self { matchers, covers_everything })
    }

    /// Whether the path, or a folder on the way to it, is denied.
    pub(crate) fn covers(&self, path: &str, is_folder: bool) -> bool {
        self.covers_entry(path, is_folder)
            || (path.contains('/')
                && self.matchers.iter().any(|matcher| matcher.denies_a_folder_of(&matcher.full_path(path))))
    }

    /// The same for a path whose folder is known not to be denied.
    pub(crate) fn covers_entry(&self, path: &str, is_folder: bool) -> bool {
        let denies =
            |matcher: &Matcher| matcher.globs.matched(matcher.full_path(path), is_folder).is_ignore();
        self.covers_everything || (!path.is_empty() && self.matchers.iter().any(denies))
    }
}

impl Matcher {
    fn new(rule: &DenyRule, fold: fn(&str) -> String) -> Result<Self> {
        let invalid = |problem: &dyn std::fmt::Display| {
            Error::argument("deny", format!("has a bad glob: {problem}"))
                .with_hint("write it as a line of .gitignore, such as private/ or *.draft.md")
        };
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for glob in &rule.globs {
            // In .gitignore these would silently match nothing, which a deny rule must never do.
            let line = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
            if matches_nothing(&lowercase(line)) {
                return Err(invalid(&format!("\"{}\" can match no path", text::inline(glob, 80))));
            }
            // `{a,b}` hides `a` and `b`, and also a file of that very name. `!` has only the first reading.
            let line = fold(line);
            let (expanded, literal) = (builder.add_line(None, &line).map(drop), escape_braces(&line));
            let added = if line.starts_with('!') || literal == line {
                expanded
            } else {
                builder.add_line(None, &literal).map(drop)
            };
            added.map_err(|error| invalid(&error))?;
        }
        let way_down = if rule.way_down.is_empty() { String::new() } else { fold(&rule.way_down) + "/" };
        Ok(Self { fold, way_down, globs: builder.build().map_err(|error| invalid(&error))? })
    }

    fn full_path(&self, path: &str) -> String {
        self.way_down.clone() + &(self.fold)(path)
    }

    fn denies_a_folder_of(&self, full_path: &str) -> bool {
        full_path.match_indices('/').any(|(end, _)| self.globs.matched(&full_path[..end], true).is_ignore())
    }
}

/// A line of .gitignore in which the matcher takes braces as Git does: as themselves.
pub(crate) fn escape_braces(line: &str) -> String {
    let (mut escaped, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(c) = rest.chars().next() {
        let length = match c {
            '\\' => rest.ceil_char_boundary(2),
            '[' => class_length(rest).unwrap_or(1),
            _ => c.len_utf8(),
        };
        if matches!(c, '{' | '}') {
            escaped.push('\\');
        }
        escaped.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    escaped
}

/// The length of the `[…]` that starts the text. A `]` that comes first in it is a member.
fn class_length(text: &str) -> Option<usize> {
    let first = 1 + usize::from(text[1..].starts_with(['!', '^']));
    let members = text.as_bytes().get(first + 1..)?;
    Some(first + 2 + members.iter().take(1024).position(|&byte| byte == b']')?)
}

fn matches_nothing(line: &str) -> bool {
    let is_windows_path = line.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
    // As in Git, a class matches one byte.
    let has_wide_class =
        line.split('[').skip(1).any(|rest| rest.split_once(']').is_some_and(|(class, _)| !class.is_ascii()));
    line.trim().is_empty()
        || (has_wide_class && !line.contains("\\["))
        || line.starts_with('#')
        || line.contains('\n')
        || line.contains("//")
        || line.split('/').any(|name| name == "." || name == "..")
        || is_windows_path
}

/// Lower case letter by letter, with both sigmas as one, since a glob may end where a word does not.
fn lowercase(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower: String =
        text.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c }).collect();
    text::nfc(&lower).into_owned()
}
