//! The arguments of `arc browser set`.

use arc_core::Result;
use clap::Args;
use serde_json::{Value, json};

use super::actions::View;
use super::{Plan, input};

pub const EXAMPLES: &str = r#"Examples:
  arc browser set --width 375 --touch --color-scheme dark
  arc browser set --mock /api/items --body '[]'
  arc browser set --mock '/api/*' --method POST --status 500 --delay 2
  arc browser set --mocks '[{"url": "/api/me", "status": 401}, {"url": "*.png", "delay": 5}]'
  arc browser set --reset

Conditions last until the browser closes. New mocks replace the earlier ones."#;

#[derive(Debug, Args)]
pub struct Conditions {
    /// The viewport's width
    #[arg(long, value_name = "PIXELS")]
    width: Option<u64>,
    /// The viewport's height
    #[arg(long, value_name = "PIXELS")]
    height: Option<u64>,
    /// What prefers-color-scheme says
    #[arg(long, value_name = "SCHEME", value_parser = ["light", "dark"])]
    color_scheme: Option<String>,
    /// A touch screen in place of the mouse
    #[arg(long, overrides_with = "no_touch")]
    touch: bool,
    /// The mouse again
    #[arg(long)]
    no_touch: bool,
    /// Make prefers-reduced-motion match
    #[arg(long, overrides_with = "no_reduced_motion")]
    reduced_motion: bool,
    /// Full motion again
    #[arg(long)]
    no_reduced_motion: bool,
    /// A language tag such as de-DE
    #[arg(long, value_name = "TAG")]
    locale: Option<String>,
    /// An IANA name such as Asia/Tokyo
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// Start the page's clock at a date or a time, such as 2030-01-31T09:00:00Z
    #[arg(long, value_name = "TIME")]
    now: Option<String>,
    /// Fail every request that no mock answers
    #[arg(long, overrides_with = "no_offline")]
    offline: bool,
    /// Connect the page again
    #[arg(long, visible_alias = "online")]
    no_offline: bool,
    /// Lift every condition and mock first
    #[arg(long)]
    reset: bool,
    /// What to print of the page afterwards [default: tree]
    #[arg(long)]
    view: Option<View>,
    #[command(flatten)]
    mock: Mock,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Mocks")]
struct Mock {
    /// Answer or delay the requests for this path or URL, in which * stands for anything
    #[arg(long, value_name = "URL")]
    mock: Option<String>,
    /// Only those with this method
    #[arg(long, requires = "mock")]
    method: Option<String>,
    /// The answer's status [default: 200 with a body]
    #[arg(long, requires = "mock")]
    status: Option<u64>,
    /// The answer's body, or - for stdin. Only fetch and XHR get one
    #[arg(long, requires = "mock", value_name = "TEXT")]
    body: Option<String>,
    /// The body's media type [default: JSON if it is that, or else plain text]
    #[arg(long, requires = "mock", value_name = "TYPE")]
    content_type: Option<String>,
    /// Hold each request for this long. Alone, it slows the real answer
    #[arg(long, requires = "mock", value_name = "SECONDS")]
    delay: Option<f64>,
    /// Several mocks as a JSON list, or - for stdin
    #[arg(long, conflicts_with = "mock", value_name = "JSON")]
    mocks: Option<String>,
}

impl Conditions {
    pub fn plan(self) -> Result<Plan> {
        let switch = |on: bool, off: bool| (on || off).then_some(on);
        let arguments = json!({
            "width": self.width,
            "height": self.height,
            "color_scheme": self.color_scheme,
            "touch": switch(self.touch, self.no_touch),
            "reduced_motion": switch(self.reduced_motion, self.no_reduced_motion),
            "locale": self.locale,
            "timezone": self.timezone,
            "now": self.now,
            "offline": switch(self.offline, self.no_offline),
            "mocks": self.mock.list()?,
            "reset": self.reset.then_some(true),
            "view": self.view,
        });
        Ok(Plan::call("arc_browser_set", arguments))
    }
}

impl Mock {
    fn list(self) -> Result<Option<Value>> {
        let Self { mock, method, status, body, content_type, delay, mocks } = self;
        let Some(url) = mock else { return mocks.map(input::json).transpose() };
        let body = if body.as_deref() == Some("-") { Some(input::stdin_text()?) } else { body };
        let mock = json!({
            "url": url, "method": method, "status": status, "body": body, "content_type": content_type, "delay": delay,
        });
        Ok(Some(json!([mock])))
    }
}
