//! Conditions on front matter.

use std::cmp::Ordering;
use std::str::FromStr;

use super::date::Date;
use super::document::Document;
use super::error::Error;
use crate::text;

const MAX_BYTES: usize = 1000;

/// A test of a document's front matter: `status=draft`, `status!=done`, `date>=2025-01-01`, or a bare key.
///
/// - Keys and values match in any letter case.
/// - `=` on a list means that it holds the value, and `!=` holds where the key is missing.
/// - `<`, `<=`, `>` and `>=` compare dates as dates, numbers as numbers, and the rest as text.
/// - `tags` is [`Document::tags`], and `date` is [`Document::date`]. A date may stop at its year or month.
#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    key: String,
    test: Option<(Operator, Operand)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// The right side, in each way in which it can be read.
#[derive(Debug, Clone, PartialEq)]
struct Operand {
    folded: String,
    number: Option<f64>,
    /// `2025`, `2025-01` or `2025-01-31`.
    period: Option<String>,
}

const OPERATORS: [(&str, Operator); 7] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("=", Operator::Equal),
    ("<", Operator::Less),
    (">", Operator::Greater),
];

impl FromStr for Condition {
    type Err = Error;

    fn from_str(condition: &str) -> Result<Self, Error> {
        let invalid = |problem| Error::InvalidCondition { condition: condition.to_owned(), problem };
        if condition.len() > MAX_BYTES {
            return Err(invalid("is over 1,000 bytes"));
        }
        let (key, rest) = condition.split_at(condition.find(['=', '!', '<', '>']).unwrap_or(condition.len()));
        let key = text::fold_case(key.trim());
        if key.is_empty() {
            return Err(invalid("does not start with a key"));
        } else if rest.is_empty() {
            return Ok(Self { key, test: None });
        }
        let split = OPERATORS.iter().find_map(|(sign, operator)| Some((*operator, rest.strip_prefix(sign)?)));
        let (operator, value) = (split.filter(|(_, value)| !value.starts_with(['=', '<', '>'])))
            .ok_or_else(|| invalid("has none of the operators =, !=, <, <=, > and >="))?;
        let value = value.trim();
        let unquoted = ['"', '\''].iter().find_map(|&mark| value.strip_prefix(mark)?.strip_suffix(mark));
        let value = unquoted.unwrap_or(value);
        let operand = Operand::new(if key == "tags" { value.trim_start_matches('#') } else { value });
        if key == "date" && operand.period.is_none() {
            return Err(invalid("needs a date such as 2025-01-31, 2025-01 or 2025"));
        }
        Ok(Self { key, test: Some((operator, operand)) })
    }
}

impl Condition {
    /// The key that it tests, in lower case.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Whether the document meets it. Front matter that cannot be parsed has no keys.
    pub fn matches(&self, document: &Document) -> bool {
        let Some((operator, operand)) = &self.test else {
            let is_key = |(key, _): (&str, &str)| {
                let mut outer_keys = key.match_indices('.').map(|(end, _)| &key[..end]).chain([key]);
                outer_keys.any(|key| unicase::eq(key, &self.key))
            };
            return if self.key == "tags" {
                document.tags().next().is_some()
            } else {
                document.properties().any(is_key)
            };
        };
        let holds = |value: &str| match operator {
            Operator::Equal | Operator::NotEqual => operand.equals(value),
            Operator::Less => operand.compare(value).is_some_and(Ordering::is_lt),
            Operator::AtMost => operand.compare(value).is_some_and(Ordering::is_le),
            Operator::Greater => operand.compare(value).is_some_and(Ordering::is_gt),
            Operator::AtLeast => operand.compare(value).is_some_and(Ordering::is_ge),
        };
        let any = match self.key.as_str() {
            "date" => holds(&document.date().to_string()),
            "tags" => document.tags().any(holds),
            key => document.property(key).any(holds),
        };
        any != (*operator == Operator::NotEqual)
    }
}

impl Operand {
    fn new(value: &str) -> Self {
        // Completing it shows whether it is the start of a date.
        let period = [("", 10), ("-01", 7), ("-01-01", 4)].into_iter().find_map(|(rest, length)| {
            Some(Date::parse(&format!("{value}{rest}"))?.to_string().get(..length)?.to_owned())
        });
        Self { folded: text::fold_case(value), number: number(value), period }
    }

    fn equals(&self, value: &str) -> bool {
        text::fold_case(value) == self.folded || self.compare_dates(value) == Some(Ordering::Equal)
    }

    /// How a value compares with this. A value of another type is neither less nor greater.
    fn compare(&self, value: &str) -> Option<Ordering> {
        let as_numbers = || number(value)?.partial_cmp(&self.number?);
        let is_text = self.number.is_none() && self.period.is_none() && !value.is_empty();
        as_numbers()
            .or_else(|| self.compare_dates(value))
            .or_else(|| is_text.then(|| text::fold_case(value).cmp(&self.folded)))
    }

    fn compare_dates(&self, value: &str) -> Option<Ordering> {
        let period = self.period.as_deref()?;
        Some(Date::parse(value)?.to_string().get(..period.len())?.cmp(period))
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
