//! The secrets that a browser comes by: typed passwords, cookies and the tokens of headers.

use base64::Engine;
use encoding_rs::Encoding;
use percent_encoding::percent_decode_str;

use super::json::{MAX_URL_BYTES, truncated};
use crate::browser::network::Headers;
use crate::mask::{MASK, Masker, looks_secret};

/// A shorter start of a password tells little, and would match ordinary words.
const MIN_SENT_CHARS: usize = 4;

/// What a password field holds.
#[derive(Debug)]
struct Typed {
    text: String,
    /// The one in which its form is sent.
    encoding: &'static Encoding,
    /// A request has gone out since, as to a meter of a password's strength.
    maybe_sent: bool,
}

#[derive(Debug, Default)]
pub(in crate::browser) struct Credentials {
    passwords: Masker,
    /// It is kept apart, since the next key makes it a harmless start of the password.
    typing: Option<(Typed, Masker)>,
    /// These have a masker of their own, so that cookies that keep changing push no password out.
    tokens: Masker,
    /// Learns the passwords that may have been sent, since a server may log them.
    pub for_servers: Masker,
}

impl Credentials {
    /// Each of them is to be applied to what shows of a request.
    pub(in crate::browser) fn maskers(&self) -> Vec<Masker> {
        self.password_maskers().chain([&self.tokens]).filter(|masker| !masker.is_empty()).cloned().collect()
    }

    /// An address whose query and fragment hold no typed password, as they would after a form's GET.
    pub(in crate::browser) fn address(&self, url: &str) -> String {
        let (start, query) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
        let maskers = self.password_maskers();
        start.to_owned() + &maskers.fold(query.to_owned(), |query, masker| masker.mask(&query).into_owned())
    }

    /// `before` is what the field held, if one key has made `text` of that.
    pub(super) fn typed(&mut self, text: String, before: Option<&str>, charset: &str) {
        if let Some((old, _)) = self.typing.take()
            && (before != Some(&old.text) || (old.maybe_sent && old.text.chars().count() >= MIN_SENT_CHARS))
        {
            self.passwords.add_secret_in(&old.text, old.encoding);
            self.for_servers.add_secret_in(&old.text, old.encoding);
        }
        let encoding = Encoding::for_label(charset.as_bytes()).unwrap_or(encoding_rs::UTF_8);
        let masker = Masker::new();
        masker.add_secret_in(&text, encoding);
        self.typing = Some((Typed { text, encoding, maybe_sent: false }, masker));
    }

    pub(super) fn request_began(&mut self) {
        if let Some((typed, _)) = &mut self.typing
            && !std::mem::replace(&mut typed.maybe_sent, true)
            && typed.text.chars().count() >= MIN_SENT_CHARS
        {
            self.for_servers.add_secret_in(&typed.text, typed.encoding);
        }
    }

    fn password_maskers(&self) -> impl Iterator<Item = &Masker> {
        self.typing.iter().map(|(_, masker)| masker).chain([&self.passwords])
    }

    /// Headers as they may be kept. What is taken out of them is masked wherever else it shows.
    pub(super) fn headers(&self, given: &Headers) -> Headers {
        let kept = |(name, value): (&String, &String)| {
            let name = name.to_ascii_lowercase();
            let lines: Vec<_> = value.lines().map(|line| self.header(&name, line)).collect();
            (truncated(&name, 200), truncated(&lines.join("\n"), MAX_URL_BYTES))
        };
        // HTTP/2 spells the request's line as headers.
        given.iter().filter(|(name, _)| !name.starts_with(':')).map(kept).collect()
    }

    fn header(&self, name: &str, value: &str) -> String {
        match name {
            "cookie" => value.split(';').map(|pair| self.cookie(pair)).collect::<Vec<_>>().join("; "),
            "set-cookie" => {
                let (pair, attributes) = value.split_at(value.find(';').unwrap_or(value.len()));
                self.cookie(pair) + attributes
            }
            _ if name.ends_with("authorization") => self.authorization(value),
            // These have the words of a secret's name, and none to keep.
            _ if ["access-control-", "sec-", "idempotency-"].iter().any(|start| name.starts_with(start)) => {
                value.into()
            }
            _ if looks_secret(name) => self.hide(value).into(),
            _ => value.into(),
        }
    }

    fn cookie(&self, pair: &str) -> String {
        let Some((name, value)) = pair.trim().split_once('=') else { return self.hide(pair).into() };
        // A short value is known for a cookie's only beside its name.
        if (1..8).contains(&value.len()) {
            self.tokens.add_token(pair);
        }
        format!("{name}={}", self.hide(value))
    }

    fn authorization(&self, value: &str) -> String {
        let is_scheme =
            |word: &str| ["basic", "bearer", "digest", "token"].contains(&&*word.to_ascii_lowercase());
        let Some((scheme, token)) = value.split_once(' ') else { return self.hide(value).into() };
        if let Ok(login) = base64::engine::general_purpose::STANDARD.decode(token)
            && let Some((_, password)) =
                std::str::from_utf8(&login).ok().and_then(|login| login.split_once(':'))
        {
            self.tokens.add_token(password);
        }
        let mask = self.hide(token);
        if is_scheme(scheme) { format!("{scheme} {mask}") } else { MASK.into() }
    }

    /// What stands in place of a value. One that shows a mistake of the page's stays.
    fn hide<'a>(&self, value: &'a str) -> &'a str {
        let token = value.trim().trim_matches('"');
        if matches!(token, "" | "null" | "undefined") {
            return value;
        }
        let decoded = percent_decode_str(token).decode_utf8_lossy();
        // A cookie that remembers a page would hide that page's address.
        if !decoded.starts_with('/') && !decoded.starts_with("http") {
            self.tokens.add_token(token);
            self.tokens.add_token(&decoded);
        }
        MASK
    }
}
