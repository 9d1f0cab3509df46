//! Stack frames, and where in its source each of them is.

mod mappings;

use std::collections::VecDeque;
use std::ops::Range;

use base64::Engine;
use mappings::Mappings;
use percent_encoding::percent_decode_str;
use url::Url;

const EVALUATED: &str = "webpack-internal://";
const MAX_MAPS: usize = 200;
/// Of all the maps that are kept. The newest is kept whatever its size.
const MAX_KEPT_BYTES: usize = 32 << 20;

/// A place in a script that a page has loaded, counted from 1 as a stack trace does.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Frame<'a> {
    pub url: &'a str,
    pub line: u32,
    pub column: u32,
    /// Where its line of text spells that place.
    pub span: Range<usize>,
}

impl<'a> Frame<'a> {
    /// From `at name (URL:1:2)` or `at URL:1:2`.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        text.trim_start().strip_prefix("at ")?;
        let end = text.trim_end().trim_end_matches(')').len();
        let word = text[..end].rfind(' ')? + 1;
        let start = word + usize::from(text[word..].starts_with('('));
        let mut parts = text.get(start..end)?.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let url = parts.next().filter(|url| is_of_page(url))?;
        Some(Self { url, line, column, span: start..end })
    }

    /// Whether it is in a module that webpack has run by `eval`, under a name that is no address.
    pub(super) fn is_evaluated(&self) -> bool {
        self.url.starts_with(EVALUATED)
    }
}

/// Whether a frame's script is the page's own, and not the browser's or Arc's.
pub(super) fn is_of_page(url: &str) -> bool {
    url.starts_with("http") || url.starts_with(EVALUATED)
}

/// The same as [`reference()`] for a module in a bundle, where its code is a string with its line breaks escaped.
pub(super) fn reference_of_evaluated<'a>(bundle: &'a str, module: &str) -> Option<&'a str> {
    let code = &bundle[..bundle.rfind(&format!("\\n//# sourceURL={module}\\n"))?];
    code.rsplit("\\n").next()?.strip_prefix("//# sourceMappingURL=")
}

/// The address in a script's last `sourceMappingURL` comment.
pub(super) fn reference(script: &str) -> Option<&str> {
    let mut comments = script.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(3);
    comments.find_map(|line| {
        let (before, address) = line.rsplit_once("# sourceMappingURL=")?;
        (before.ends_with("//") && !address.contains(['\'', '"', '`'])).then_some(address)
    })
}

/// The content of a `data:` URL.
pub(super) fn inline(reference: &str) -> Option<Vec<u8>> {
    let (head, data) = reference.strip_prefix("data:")?.split_once(',')?;
    if head.ends_with(";base64") {
        return base64::engine::general_purpose::STANDARD_NO_PAD.decode(data.trim_end_matches('=')).ok();
    }
    Some(percent_decode_str(data).collect())
}

#[derive(Debug)]
pub(super) struct SourceMap {
    mappings: Mappings,
    bytes: usize,
    /// What its sources are relative to.
    base: Url,
}

impl SourceMap {
    pub(super) fn parse(json: &[u8], base: Url) -> Option<Self> {
        Mappings::decode(json).map(|mappings| Self { bytes: mappings.bytes(), mappings, base })
    }

    /// Such as `src/App.jsx:12:5`.
    pub(super) fn locate(&self, frame: &Frame) -> Option<String> {
        let generated = (frame.line.checked_sub(1)?, frame.column.checked_sub(1)?);
        let (source, (line, column)) = self.mappings.original(generated)?;
        Some(format!("{}:{}:{}", self.path(source), line.checked_add(1)?, column.checked_add(1)?))
    }

    /// Bundlers put schemes and names of their own before the path in the project.
    fn path(&self, source: &str) -> String {
        let Ok(url) = self.base.join(source) else { return source.to_owned() };
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        if url.scheme() == "file" || source.starts_with('/') {
            return path.into_owned();
        }
        let path = path.strip_prefix("/@fs").unwrap_or_else(|| path.trim_start_matches('/'));
        path.trim_start_matches("[project]/").to_owned()
    }
}

/// The latest maps that have been looked for, by the id of a script's request and a frame's URL.
#[derive(Debug, Default)]
pub(super) struct SourceMaps(VecDeque<((u64, String), Option<SourceMap>)>);

impl SourceMaps {
    /// `Some(None)` for a script that has none.
    pub(super) fn get(&self, script: u64, url: &str) -> Option<Option<&SourceMap>> {
        self.0.iter().find(|((id, own), _)| *id == script && own == url).map(|(_, map)| map.as_ref())
    }

    pub(super) fn insert(&mut self, script: u64, url: &str, map: Option<SourceMap>) {
        let bytes = |all: &Self| all.0.iter().flat_map(|(_, map)| map).map(|own| own.bytes).sum::<usize>();
        self.0.push_back(((script, url.to_owned()), map));
        while self.0.len() > MAX_MAPS || (self.0.len() > 1 && bytes(self) > MAX_KEPT_BYTES) {
            self.0.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_found_with_a_name_or_without() {
        let place = |text| Frame::parse(text).map(|frame| (frame.url, frame.line, frame.column));
        assert_eq!(
            place("    at async pay (http://h:1/(shop)/a.js?t=1:12:5)"),
            Some(("http://h:1/(shop)/a.js?t=1", 12, 5))
        );
        assert_eq!(place("at http://h:1/a.js:3:4"), Some(("http://h:1/a.js", 3, 4)));
        assert_eq!(place("at eval (eval at f (http://h:1/a.js:3:4), <anonymous>:1:1)"), None);
        assert_eq!(place("at )"), None);
    }

    #[test]
    fn sources_are_named_as_in_their_project() {
        for (source, expected) in [
            ("App.jsx", "src/App.jsx:3:1"),
            ("webpack://shop/./lib/my cart.ts", "lib/my cart.ts:3:1"),
            ("turbopack:///[project]/app/page.jsx", "app/page.jsx:3:1"),
            ("file:///srv/shop/a.js", "/srv/shop/a.js:3:1"),
        ] {
            let json =
                format!(r#"{{"version": 3, "sources": ["{source}"], "names": [], "mappings": "AAEA"}}"#);
            let map = SourceMap::parse(json.as_bytes(), "http://h/src/App.jsx".parse().unwrap()).unwrap();
            let locate = |text| map.locate(&Frame::parse(text).unwrap());
            assert_eq!(locate("at http://h/a.js:1:9").as_deref(), Some(expected));
            assert_eq!(locate("at http://h/a.js:2:1"), None);
        }
    }
}
