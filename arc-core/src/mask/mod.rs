//! Hides secrets in what a server prints or serves, and in what a page sends.

mod secrets;
mod spelling;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use encoding_rs::Encoding;
use parking_lot::RwLock;
use serde_json::Value;

use secrets::Secret;
pub(crate) use secrets::{MASK, looks_secret};

/// Beyond this many, the one that was added longest ago is forgotten.
const MAX_SECRETS: usize = 1024;

/// Replaces secrets in text with `[masked]`. Clones share their secrets.
///
/// It also finds a secret that is escaped for JSON, a URL or HTML, broken over lines, or cut short.
/// It guards against accidents: a program that encodes a secret in another way gets past it.
///
/// ```
/// let masker = arc_core::preview::Masker::new();
/// masker.add_variable("API_KEY", "dummy/4711");
/// masker.add_variable("DATABASE_URL", "postgres://app:pw@db/shop");
/// assert_eq!(masker.mask("GET /?key=dummy%2F4711"), "GET /?key=[masked]");
/// assert_eq!(masker.mask("postgres://app:pw@db/shop"), "postgres://app:[masked]@db/shop");
/// ```
#[derive(Clone, Default)]
pub struct Masker {
    secrets: Arc<RwLock<VecDeque<Secret>>>,
    /// It masks this one's secrets too, and adds none to them.
    other: Option<Box<Self>>,
}

impl Masker {
    /// A masker that knows no secret.
    pub fn new() -> Self {
        Self::default()
    }

    /// Learns what is secret in a variable: a value of 8 or more characters under a name such as
    /// `API_KEY` or `dbPassword`, and the password of each URL in it.
    pub fn add_variable(&self, name: &str, value: &str) {
        self.learn(secrets::of_variable(name, value));
    }

    /// Learns a password, also as a form, a nested URL or base64 would spell it.
    ///
    /// One of fewer than 8 characters is masked only where it stands alone, and not as a part of a word or a path.
    pub fn add_secret(&self, value: &str) {
        self.add_secret_in(value, encoding_rs::WINDOWS_1252);
    }

    /// The same for a form that is sent in UTF-8 or in this encoding.
    pub(crate) fn add_secret_in(&self, value: &str, encoding: &'static Encoding) {
        self.learn(secrets::of_password(value, encoding));
    }

    /// Learns a value as it is, unless it is so short that it would match ordinary words.
    pub(crate) fn add_token(&self, value: &str) {
        self.learn(secrets::anywhere(value));
    }

    /// One that shares these secrets, and also masks whatever `other` learns.
    pub(crate) fn and(&self, other: &Self) -> Self {
        Self { secrets: Arc::clone(&self.secrets), other: Some(Box::new(other.clone())) }
    }

    fn learn(&self, secrets: impl IntoIterator<Item = Secret>) {
        let mut known = self.secrets.write();
        for secret in secrets.into_iter().take(MAX_SECRETS / 4) {
            known.retain(|other| *other != secret);
            if known.len() == MAX_SECRETS {
                known.pop_front();
            }
            known.push_back(secret);
        }
    }

    /// Whether it knows no secret, and so changes nothing.
    pub fn is_empty(&self) -> bool {
        self.secrets.read().is_empty() && self.other.as_deref().is_none_or(Self::is_empty)
    }

    /// The text without its secrets. It keeps its number of lines.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let masked = self.mask_own(text);
        match self.other.as_ref().map(|other| other.mask(&masked)) {
            Some(Cow::Owned(both)) => both.into(),
            _ => masked,
        }
    }

    fn mask_own<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let secrets = self.secrets.read();
        if secrets.is_empty() {
            return text.into();
        }
        let mut may_start = [false; 256];
        let firsts = secrets.iter().filter_map(|secret| secret.text.bytes().next());
        firsts.chain(spelling::ESCAPES).for_each(|byte| may_start[usize::from(byte)] = true);

        let (mut masked, mut copied) = (String::new(), 0);
        for (at, byte) in text.bytes().enumerate() {
            if at < copied || !may_start[usize::from(byte)] {
                continue;
            }
            let is_escape = spelling::ESCAPES.contains(&byte);
            let found = |secret: &Secret| {
                let length = (is_escape || secret.text.as_bytes().first() == Some(&byte))
                    .then(|| spelling::length(&secret.text, &text[at..]))??;
                (!secret.only_alone || spelling::stands_alone(&text[..at], &text[at + length..]))
                    .then_some((length, secret.mask))
            };
            if let Some((length, mask)) = secrets.iter().filter_map(found).max() {
                masked.push_str(&text[copied..at]);
                copied = at + length;
                masked.push_str(&vec![mask; text[at..copied].split('\n').count()].join("\n"));
            }
        }
        if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
    }

    /// Masks every string in a JSON value, at any depth. Keys stay as they are.
    pub fn mask_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Cow::Owned(masked) = self.mask(text) {
                    *text = masked;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }

    /// How many lines before a given one a secret may begin, where lines are broken at `line_bytes`.
    pub(crate) fn reach(&self, line_bytes: usize) -> usize {
        let lines = |Secret { text, .. }: &Secret| {
            text.lines().count() + text.len() * spelling::MAX_GROWTH / line_bytes
        };
        let others = self.other.as_ref().map(|other| other.reach(line_bytes));
        self.secrets.read().iter().map(lines).chain(others).max().unwrap_or(0)
    }
}

impl fmt::Debug for Masker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Masker(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(name: &str, value: &str, text: &str) -> String {
        let masker = Masker::new();
        masker.add_variable(name, value);
        masker.mask(text).into_owned()
    }

    #[test]
    fn the_name_and_the_length_decide() {
        let hides = |name, value| masked(name, value, value) == "[masked]";
        for name in "API_KEY apiKey APIKEY SECRET_KEY_BASE GH_TOKEN PGPASSWORD DB_PASS MYSQL_PWD x-auth \
                     SENTRY_DSN AWS_CREDENTIALS HASH_SALT TOKEN2 AUTHORIZATION"
            .split(' ')
        {
            assert!(hides(name, "dummy-47") && !hides(name, "dummy-4"), "{name}");
        }
        for name in ["NODE_ENV", "PATH", "PWD", "AUTHOR", "KEYBOARD", "TOKENIZER", "PASSENGER_APP"] {
            assert!(!hides(name, "development"), "{name}");
        }
        assert!(!hides("AUTH_URL", "http://localhost:3000/api/auth"), "the agent needs that address");
    }

    #[test]
    fn passwords_in_urls_are_found() {
        for (url, expected) in [
            ("postgres://app:dummy-4711@db/shop", "postgres://app:[masked]@db/shop"),
            ("redis://:app@app:6379", "redis://:[masked]@app:6379"),
            ("amqp://a:p@ss/w#rd@h,amqp://b:other@i", "amqp://a:[masked]@h,amqp://b:[masked]@i"),
            (
                "jdbc:mysql://db/x?user=a&password=dummy-4711&b=1",
                "jdbc:mysql://db/x?user=a&password=[masked]&b=1",
            ),
            ("http://localhost:3000/@vite/client", "http://localhost:3000/@vite/client"),
        ] {
            assert_eq!(masked("URL", url, url), expected);
        }
        assert_eq!(masked("URL", "pg://a:dummy%404711@db", "wrong: dummy@4711"), "wrong: [masked]");
    }

    #[test]
    fn every_common_spelling_is_found() {
        let value = r#""a/b\n <é😀>&'%41"#;
        let json = |text: &str| serde_json::to_string(text).map(|t| t[1..t.len() - 1].to_owned()).unwrap();
        for spelled in [
            value,
            &json(value),
            &json(&json(value)),
            r#"\"a\/b\\n \u003c\u00e9\ud83d\ude00\u003e\u0026'%41"#,
            "%22a%2Fb%5Cn%20%3C%C3%A9%F0%9F%98%80%3E%26'%2541",
            "%22a/b%5cn+%3c%c3%a9%f0%9f%98%80%3e%26%27%2541",
            r"&quot;a/b\n &lt;é😀&gt;&amp;&#x27;%41",
            r"&#34;a&#x2F;b\n &lt;&#233;😀&gt;&amp;&#039;%41",
        ] {
            assert_eq!(masked("TOKEN", value, &format!("語 {spelled}.")), "語 [masked].", "{spelled}");
        }
    }

    #[test]
    fn a_value_that_holds_a_percent_escape_is_found_in_html() {
        assert_eq!(masked("TOKEN", "dummy%25<4711&", "dummy%25&lt;4711&amp;."), "[masked].");
    }

    #[test]
    fn a_password_is_found_in_forms_and_in_nested_encodings() {
        let masker = Masker::new();
        masker.add_secret("p\"é &😀/4711");
        for spelled in [
            "p%22%C3%A9+%26%F0%9F%98%80%2F4711",
            "p%22%E9+%26%26%23128512%3B%2F4711",
            "p%5C%22%C3%A9%20%26%F0%9F%98%80%2F4711",
            "p%2522%25C3%25A9%2520%2526%25F0%259F%2598%2580%252F4711",
            "cCLDqSAm8J+YgC80NzEx",
        ] {
            assert_eq!(masker.mask(&format!("a={spelled}&b")), "a=[masked]&b", "{spelled}");
        }
    }

    #[test]
    fn a_password_that_looks_escaped_is_found_when_it_is_escaped() {
        let json = |text: &str| Value::from(text).to_string();
        for password in [r"Zq7\ \Xw9", r"Zq7\\\\\\ +Xw9", r#"Zq7\n"\u0041%41&amp;Xw9"#] {
            let masker = Masker::new();
            masker.add_secret(password);
            assert_eq!(masker.mask(&json(&json(password))), r#""\"[masked]\"""#, "{password}");
        }
    }

    #[test]
    fn a_short_password_is_masked_where_it_stands_alone() {
        let masker = Masker::new();
        masker.add_secret("admin");
        assert_eq!(
            masker.mask(r#"/admin/?a=admin&b=%22admin%22 "admin" admin.js sysadmin, not admin."#),
            r#"/admin/?a=[masked]&b=%22[masked]%22 "[masked]" admin.js sysadmin, not [masked]."#
        );
    }

    #[test]
    fn a_value_that_is_broken_or_cut_is_found() {
        let key = "first line of it\r\nsecond line of it\nend";
        assert_eq!(
            masked("KEY", key, "k=first line of it\n  second line of it\nend!"),
            "k=[masked]\n[masked]\n[masked]!"
        );
        assert_eq!(masked("KEY", key, r"first line of it\r\nsecond line of it\nend"), "[masked]");
        assert_eq!(masked("KEY", key, "[api] second line of it"), "[api] [masked]");
        assert_eq!(masked("KEY", "dummy-4711", "a dum\nmy-4711 b"), "a [masked]\n[masked] b");
        assert_eq!(masked("KEY", "dummy-4711", "dummy-47… dummy-47 dummy"), "[masked]… dummy-47 dummy");
        assert_eq!(masked("KEY", "dummy-4711-0815-42", "dummy-4711-08\nnext"), "[masked]\nnext");
        let trace = "in /srv/the-project/app\n at /srv/the-project/app/main.js";
        assert_eq!(masked("KEY_FILE", "/srv/the-project/app/key.pem", trace), trace);
        assert_eq!(masked("KEY", "changeme", "change me"), "change me");
    }
}
