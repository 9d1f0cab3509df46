//! Taking the passwords out of a flow's steps, and putting secrets' names in their place.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::browser::Description;
use crate::error::Remedy;
use crate::preview::Masker;
use crate::room::journal::Done;
use crate::tools::Note;

/// Outside a password field, a shorter password is taken for an ordinary word, as the user `admin` is.
const MIN_MASKED_CHARS: usize = 8;

/// The arguments that hold each text which a step enters into a field.
fn entries(step: &mut Value) -> Vec<&mut Value> {
    match step["action"].as_str() {
        Some("type") => vec![step],
        Some("fill") => step["fields"].as_array_mut().into_iter().flatten().collect(),
        _ => Vec::new(),
    }
}

/// For steps that were given and not done, whose fields only their descriptions tell of.
///
/// A text counts if its field is called a password. It then counts in any field that has that word in its name,
/// as the confirmation has, and so does one that the session has typed into a password field.
pub(super) fn guessed(steps: Vec<Value>, session: &[Done]) -> Vec<Done> {
    let mut known = BTreeSet::new();
    for Done { mut step, passwords, .. } in session.iter().cloned() {
        let typed = entries(&mut step).into_iter().enumerate().filter(|(index, _)| passwords.contains(index));
        known.extend(typed.map(|(_, entry)| entry["text"].to_string()));
    }
    let one = |mut step: Value| {
        let mut is_password = |entry: &Value| {
            let (on, text) = (entry["on"].as_str().unwrap_or_default(), entry["text"].to_string());
            if on.parse::<Description>().is_ok_and(|field| field.suggests_password()) {
                known.insert(text.clone());
                return true;
            }
            known.contains(&text)
                && !["user", "mail", "login"].iter().any(|word| on.to_lowercase().contains(word))
        };
        let passwords = entries(&mut step)
            .iter()
            .enumerate()
            .filter(|(_, entry)| is_password(entry))
            .map(|(index, _)| index)
            .collect();
        Done { step, passwords, opening: None }
    };
    steps.into_iter().map(one).collect()
}

/// The steps without any password, and a note for each secret that the operator has yet to set.
pub(super) fn replaced(
    flow: &str,
    steps: Vec<Done>,
    mut secrets: BTreeMap<String, String>,
) -> (Vec<Value>, Vec<Note>) {
    let (mut notes, mut plain) = (Vec::new(), Vec::new());
    for (Done { mut step, passwords, .. }, number) in steps.into_iter().zip(1..) {
        for (index, entry) in entries(&mut step).into_iter().enumerate() {
            let password =
                entry["text"].as_str().filter(|text| passwords.contains(&index) && !text.is_empty());
            let Some(password) = password.map(str::to_owned) else { continue };
            let known = secrets.iter().find(|(_, value)| **value == password).map(|(name, _)| name.clone());
            let name = known.unwrap_or_else(|| {
                let name = unused_name(flow, &secrets);
                let note = Note::new(format!(
                    "the password of step {number} is saved as the secret {name}, which a run needs"
                ));
                notes.push(note.with_remedy(Remedy::operator("set it", format!("arc secret set {name}"))));
                secrets.insert(name.clone(), password);
                name
            });
            entry.as_object_mut().and_then(|entry| entry.shift_remove("text"));
            entry["secret"] = name.into();
        }
        plain.push(step);
    }
    let masker = Masker::new();
    secrets
        .values()
        .filter(|value| value.chars().count() >= MIN_MASKED_CHARS)
        .for_each(|value| masker.add_secret(value));
    for (step, number) in plain.iter_mut().zip(1..) {
        mask(step, &masker);
        if step.to_string().contains("[masked]") {
            notes.push(Note::new(format!(
                "step {number} has [masked] in place of a secret, and may fail for that"
            )));
        }
    }
    (plain, notes)
}

fn unused_name(flow: &str, secrets: &BTreeMap<String, String>) -> String {
    let flow = flow.replace(|c: char| !c.is_alphanumeric(), "-");
    let flow = Some(flow.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("flow");
    let mut names =
        (1..).map(
            |number| {
                if number == 1 { format!("{flow}-password") } else { format!("{flow}-password-{number}") }
            },
        );
    names.find(|name| !secrets.contains_key(name)).unwrap_or_default()
}

/// The texts of a step that went into the password fields with these indices.
pub(super) fn entered(step: &Value, fields: &[usize]) -> Vec<String> {
    let mut step = step.clone();
    let entries = entries(&mut step);
    fields.iter().filter_map(|&index| Some(entries.get(index)?["text"].as_str()?.to_owned())).collect()
}

/// Names are left alone, since a password may well be "password".
fn mask(value: &mut Value, masker: &Masker) {
    match value {
        Value::Object(fields) => {
            let texts = fields.iter_mut().filter(|(key, _)| !matches!(key.as_str(), "action" | "secret"));
            texts.for_each(|(_, field)| mask(field, masker));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, masker)),
        other => masker.mask_json(other),
    }
}
