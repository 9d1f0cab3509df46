//! Reading a flow from TOML, with the line of each mistake.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;

use serde::Deserialize;
use serde_json::{Number, Value, json};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::definition::{Flow, FlowTarget, Lines, MAX_FLOW_BYTES, Source, check_name, place};
use crate::error::{Code, Error, Result};
use crate::screening::{MAX_TOML_DEPTH, toml_too_deep};
use crate::text;

const EXAMPLE: &str = r#"a flow has name = "…", steps = [{ action = "open", url = "…" }, …] and, if it needs a server, targets = [{ name = "web", cwd = ".", argv = ["npm", "run", "dev"], port = 5173 }]"#;

impl Flow {
    /// Reads the text or the bytes of a flow file. A mistake is an `invalid_argument` that names its line.
    ///
    /// The arguments of steps and targets are checked when the flow is run or saved, with their lines too.
    pub fn from_toml(content: impl Into<Vec<u8>>) -> Result<Self> {
        parse(content.into(), None)
    }

    /// Reads a flow file of up to 1 MiB, which blocks. A run of it is stale once the file has another flow.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FLOW_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| {
            let code =
                if error.kind() == io::ErrorKind::NotFound { Code::NotFound } else { Code::Unreadable };
            Error::new(code, format!("cannot read {}: {error}", text::inline(&path.to_string_lossy(), 300)))
                .with_hint("name a flow file")
        })?;
        // A pipe has no path at which it could be read again.
        let file = path.canonicalize().ok().filter(|real| real.is_file());
        parse(bytes, file.and_then(|real| real.into_os_string().into_string().ok()))
    }
}

fn parse(bytes: Vec<u8>, file: Option<String>) -> Result<Flow> {
    let refusal = |code, problem| Error::new(code, format!("{}{problem}", place(file.as_deref(), None)));
    if bytes.len() > MAX_FLOW_BYTES {
        return Err(
            refusal(Code::TooLarge, "the flow is larger than 1 MiB").with_hint("split it into several")
        );
    }
    let text = text::decode(bytes)
        .ok_or_else(|| refusal(Code::Unreadable, "the flow is not text").with_hint(EXAMPLE))?
        .text;
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    Parser { file, line_ends }.flow(&text)
}

struct Parser {
    file: Option<String>,
    line_ends: Vec<usize>,
}

type Item<'a> = Spanned<DeValue<'a>>;

impl Parser {
    fn flow(self, text: &str) -> Result<Flow> {
        if let Some(at) = toml_too_deep(text) {
            return Err(self.mistake(at, format!("this nests more than {MAX_TOML_DEPTH} levels deep")));
        }
        let document = DeTable::parse(text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start).min(text.trim_end().len());
            self.mistake(at, format!("this is not TOML: {}", error.message().trim()))
                .with_hint(r#"a text with double quotes in it goes in single quotes: on = 'button "Add"'"#)
        })?;
        let (mut name, mut targets, mut steps, mut source) = (None, Vec::new(), None, Source::default());
        for (key, item) in document.get_ref().iter() {
            let at = key.span().start;
            match &**key.get_ref() {
                "name" => name = Some(self.name(item)?),
                "targets" => {
                    let tables = self.tables("targets", item)?;
                    source.targets = tables.iter().map(|(at, table)| self.lines(*at, table)).collect();
                    targets =
                        tables.iter().map(|(at, table)| self.target(*at, table)).collect::<Result<_>>()?;
                }
                "steps" => {
                    let tables = self.tables("steps", item)?;
                    if tables.is_empty() {
                        return Err(self.mistake(at, "`steps` is empty"));
                    }
                    source.steps = tables.iter().map(|(at, table)| self.lines(*at, table)).collect();
                    steps = Some(tables.iter().map(|(_, table)| self.object(table)).collect::<Result<_>>()?);
                }
                other => {
                    return Err(
                        self.mistake(at, format!("`{}` is not a key of a flow", text::inline(other, 80)))
                    );
                }
            }
        }
        let name = name.ok_or_else(|| self.mistake(0, "`name` is missing"))?;
        let steps = steps.ok_or_else(|| self.mistake(0, "`steps` is missing"))?;
        Ok(Flow { name, targets, steps, source: Some(Source { file: self.file, ..source }) })
    }

    fn name(&self, item: &Item) -> Result<String> {
        let at = item.span().start;
        let name = item.get_ref().as_str().ok_or_else(|| self.mistake(at, "`name` must be a string"))?;
        check_name(name).map_err(|error| self.mistake(at, error.message()).with_hint("such as add-note"))?;
        Ok(name.into())
    }

    /// The tables of a list, each with its offset.
    fn tables<'a>(&self, key: &str, item: &'a Item<'a>) -> Result<Vec<(usize, &'a DeTable<'a>)>> {
        let wrong = |item: &Item| {
            let found = item.get_ref().type_str();
            self.mistake(
                item.span().start,
                format!("`{key}` must be a list of tables, and here is a value of type {found}"),
            )
        };
        let table = |item: &'a Item<'a>| {
            Ok((item.span().start, item.get_ref().as_table().ok_or_else(|| wrong(item))?))
        };
        item.get_ref().as_array().ok_or_else(|| wrong(item))?.iter().map(table).collect()
    }

    fn target(&self, at: usize, table: &DeTable) -> Result<FlowTarget> {
        // Serde does not say which field is wrong, so each is first tried in a target that is otherwise right.
        for (key, item) in table.iter() {
            let (name, mut trial) = (&**key.get_ref(), json!(FlowTarget::default()));
            trial[name] = self.value(item)?;
            FlowTarget::deserialize(trial).map_err(|error| {
                let (name, problem) = (text::inline(name, 80), text::inline(&error.to_string(), 300));
                self.mistake(key.span().start, format!("a target's `{name}` is wrong: {problem}"))
            })?;
        }
        FlowTarget::deserialize(self.object(table)?)
            .map_err(|error| self.mistake(at, format!("a target has a {error}")))
    }

    /// Its keys keep the order of the file.
    fn object(&self, table: &DeTable) -> Result<Value> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        entries.into_iter().map(|(key, item)| Ok((key.get_ref().to_string(), self.value(item)?))).collect()
    }

    fn value(&self, item: &Item) -> Result<Value> {
        let number = match item.get_ref() {
            DeValue::String(text) => return Ok(text.as_ref().into()),
            DeValue::Boolean(flag) => return Ok((*flag).into()),
            DeValue::Datetime(time) => return Ok(time.to_string().into()),
            DeValue::Array(items) => return items.iter().map(|item| self.value(item)).collect(),
            DeValue::Table(table) => return self.object(table),
            DeValue::Integer(whole) => {
                i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(Number::from)
            }
            // With more than 15 digits it may change on its way through JSON, and a run would then look stale.
            DeValue::Float(real) => (real.as_str().parse::<f64>().ok())
                .and_then(|exact| Number::from_f64(format!("{exact:.14e}").parse().ok()?)),
        };
        number.map(Value::from).ok_or_else(|| self.mistake(item.span().start, "this number is out of range"))
    }

    fn lines(&self, at: usize, table: &DeTable) -> Lines {
        let keys = table.iter().map(|(key, _)| (key.get_ref().to_string(), self.line(key.span().start)));
        Lines(self.line(at), keys.collect())
    }

    fn line(&self, at: usize) -> usize {
        self.line_ends.partition_point(|&end| end < at) + 1
    }

    fn mistake(&self, at: usize, problem: impl Display) -> Error {
        let place = place(self.file.as_deref(), Some(self.line(at)));
        Error::new(Code::InvalidArgument, format!("{place}{problem}")).with_hint(EXAMPLE)
    }
}
