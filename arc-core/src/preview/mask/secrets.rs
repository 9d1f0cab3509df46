//! Which parts of a variable are secret.

use percent_encoding::percent_decode_str;
use url::Url;

const MASK: &str = "[masked]";
/// A shorter value would also match ordinary words and numbers.
const MIN_CHARS: usize = 8;
/// A name looks secret if it holds one of these anywhere,
const PARTS: [&str; 8] =
    ["secret", "password", "passwd", "passphrase", "credential", "authorization", "private", "webhook"];
/// or has a word that ends with one of these,
const ENDINGS: [&str; 6] = ["key", "keys", "token", "tokens", "pass", "auth"];
/// or has one of these words.
const WORDS: [&str; 10] =
    ["pwd", "pw", "pat", "salt", "dsn", "jwt", "bearer", "cookie", "signature", "creds"];

#[derive(PartialEq)]
pub(super) struct Secret {
    pub text: String,
    /// What stands in its place.
    pub mask: &'static str,
}

pub(super) fn of_variable(name: &str, value: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    if looks_secret(name) && !is_local_address(value) {
        // Each line too, since a logger may put its own words before every one.
        found.extend([value].into_iter().chain(value.lines()).filter_map(anywhere));
    }
    for url in value.split("://").skip(1).filter_map(|rest| rest.split(char::is_whitespace).next()) {
        let pairs = url.split(['?', '&', ';']).skip(1).filter_map(|pair| pair.split_once('='));
        let in_query = pairs.filter(|(name, _)| looks_secret(name)).map(|(_, value)| value);
        for spelled in password(url).into_iter().chain(in_query) {
            found.extend(
                [spelled, &percent_decode_str(spelled).decode_utf8_lossy()]
                    .map(anywhere)
                    .into_iter()
                    .flatten(),
            );
        }
        let short = password(url).filter(|password| anywhere(password).is_none());
        found.extend(short.map(|password| Secret { text: format!(":{password}@"), mask: ":[masked]@" }));
    }
    found
}

fn anywhere(text: &str) -> Option<Secret> {
    let text = text.trim();
    (text.chars().count() >= MIN_CHARS).then(|| Secret { text: text.into(), mask: MASK })
}

fn looks_secret(name: &str) -> bool {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter.to_ascii_lowercase());
    }
    let is_secret = |word: &str| {
        PARTS.iter().any(|part| word.contains(part))
            || ENDINGS.iter().any(|ending| word.ends_with(ending))
            || WORDS.contains(&word)
    };
    name != "PWD" && spaced.split(|c: char| !c.is_ascii_alphabetic()).any(is_secret)
}

/// Such as the value of `AUTH_URL`, which is the address of the very page that an agent must open.
fn is_local_address(value: &str) -> bool {
    Url::parse(value).is_ok_and(|url| {
        matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
            && url.scheme().starts_with("http")
            && url.username().is_empty()
            && url.query().is_none()
    })
}

/// In what follows `://`. A URL parser refuses lists of hosts, and the bare `/` and `#` that people
/// leave in passwords.
fn password(url: &str) -> Option<&str> {
    let before_query = url.split('?').next().filter(|start| start.contains('@')).unwrap_or(url);
    let (user, password) = before_query.rsplit_once('@')?.0.split_once(':')?;
    let is_port = password.split_once(['/', '?']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    (!password.is_empty() && !user.contains(['/', '[']) && !is_port).then_some(password)
}
