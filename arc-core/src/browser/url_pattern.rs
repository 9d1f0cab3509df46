//! Which requests a mock's `url` stands for.

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::{Position, Url};

const MAX_BYTES: usize = 2000;

#[derive(Debug, Clone)]
pub(super) struct UrlPattern {
    regex: Regex,
    /// Where in a URL it starts to match.
    start: Position,
    /// Whether it spells out a scheme. Only then can it match an address off loopback.
    pub names_origin: bool,
    /// A pattern in DevTools' notation that matches at least as much.
    pub coarse: String,
}

impl UrlPattern {
    /// The error says what is wrong with it.
    pub(super) fn parse(given: &str) -> Result<Self, &'static str> {
        if given.len() > MAX_BYTES {
            return Err("is longer than 2000 bytes");
        }
        let given = given.trim().split('#').next().unwrap_or_default();
        if given.is_empty() {
            return Err("is empty");
        }
        let first = given.split(['/', '?']).next().unwrap_or_default().to_lowercase();
        let spelled = match first.as_str() {
            "" | "http:" | "https:" => given.to_owned(),
            _ if first.starts_with('*') => given.to_owned(),
            _ if ["localhost", "127.0.0.1", "[::1]"].iter().any(|host| first.starts_with(host)) => {
                format!("http*://{given}")
            }
            _ if first.contains(':') => return Err("is not an http or https URL"),
            _ => format!("/{given}"),
        };
        let names_origin = spelled.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("http"));
        let spelled = if names_origin { with_plain_origin(&spelled) } else { spelled };
        let spelled = percent_decode_str(&spelled).decode_utf8_lossy();
        let literal = spelled.split('*').map(regex::escape).collect::<Vec<_>>().join(".*");
        let query = if spelled.contains('?') { "" } else { r"(\?.*)?" };
        // A URL may spell any other character with an escape.
        let plain_runs = spelled.split(|c: char| !c.is_ascii_alphanumeric() && !"/._-".contains(c));
        let path = plain_runs.flat_map(|run| run.split('/')).max_by_key(|run| run.len()).unwrap_or_default();
        Ok(Self {
            regex: Regex::new(&format!("(?s)^{literal}{query}$")).map_err(|_| "is too complex")?,
            start: if spelled.starts_with('/') { Position::BeforePath } else { Position::BeforeScheme },
            names_origin,
            coarse: format!("*{path}*"),
        })
    }

    pub(super) fn matches(&self, url: &Url) -> bool {
        self.regex.is_match(&percent_decode_str(&url[self.start..Position::AfterQuery]).decode_utf8_lossy())
    }
}

/// As the browser spells a URL: its origin in lower case, and a path after that.
fn with_plain_origin(url: &str) -> String {
    let host = url.find("://").map_or(0, |at| at + 3);
    let (origin, rest) = url.split_at(url[host..].find(['/', '?']).map_or(url.len(), |at| host + at));
    let slash = if rest.starts_with('/') || origin.ends_with('*') { "" } else { "/" };
    format!("{}{slash}{rest}", origin.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_urls_and_stars_match_as_people_write_them() {
        let url = Url::parse("http://localhost:3000/api/caf%C3%A9/7?page=2#top").unwrap();
        let matches = |pattern: &str| UrlPattern::parse(pattern).unwrap().matches(&url);
        let good = "/api/café/7 api/*/7 /api/caf%C3%A9/* **/7 * /api/*?page=2 localhost:3000/api/* HTTP://LocalHost:*";
        good.split(' ').for_each(|pattern| assert!(matches(pattern), "{pattern}"));
        let bad = "/api /café/7 /api/*?page=3 /api/caf./7 http://localhost:3000 http://127.0.0.1:3000/*";
        bad.split(' ').for_each(|pattern| assert!(!matches(pattern), "{pattern}"));
    }
}
