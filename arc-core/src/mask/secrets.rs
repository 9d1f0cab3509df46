//! Which parts of a variable are secret, and which texts give a password away.

use base64::Engine;
use encoding_rs::{Encoding, WINDOWS_1252};
use percent_encoding::percent_decode_str;
use url::{Url, form_urlencoded};

pub(crate) const MASK: &str = "[masked]";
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
    /// It is too short to be told from a part of a word.
    pub only_alone: bool,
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
        found.extend(short.map(|password| Secret {
            text: format!(":{password}@"),
            mask: ":[masked]@",
            only_alone: false,
        }));
    }
    found
}

/// A masker sees through one layer of escapes, so these are the password under the layer before that.
pub(super) fn of_password(password: &str, encoding: &'static Encoding) -> Vec<Secret> {
    let in_form = |bytes: &[u8]| form_urlencoded::byte_serialize(bytes).collect::<String>();
    let (json, legacy) = (serde_json::Value::from(password).to_string(), encoding.encode(password).0);
    let json = &json[1..json.len() - 1];
    let in_ascii = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..128) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let ascii_json: String = json.encode_utf16().map(in_ascii).collect();
    let utf8 = in_form(password.as_bytes());
    let in_url = utf8.replace('+', "%20");
    // JavaScript's `encodeURIComponent` leaves these as they are.
    let kept = [("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")];
    let spellings = [
        password.to_owned(),
        json.to_owned(),
        in_form(json.as_bytes()),
        in_form(ascii_json.as_bytes()),
        ascii_json,
        kept.iter().fold(in_url.clone(), |text, (escape, plain)| text.replace(escape, plain)),
        in_url,
        utf8,
        in_form(&legacy),
        String::from_utf8(legacy.to_vec()).unwrap_or_else(|_| WINDOWS_1252.decode(&legacy).0.into_owned()),
        base64::engine::general_purpose::STANDARD_NO_PAD.encode(password),
    ];
    let secret = |text: &String| {
        let alone = || Secret { text: text.trim().into(), mask: MASK, only_alone: true };
        anywhere(text).unwrap_or_else(alone)
    };
    spellings.iter().filter(|_| !password.trim().is_empty()).map(secret).collect()
}

pub(super) fn anywhere(text: &str) -> Option<Secret> {
    let text = text.trim();
    (text.chars().count() >= MIN_CHARS).then(|| Secret { text: text.into(), mask: MASK, only_alone: false })
}

pub(crate) fn looks_secret(name: &str) -> bool {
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
