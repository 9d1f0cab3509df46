//! How long the Django job takes a model that knows the pages, from no process to the list of users.

use serde_json::json;

use super::contender::{Contender, Kind};
use super::django::{Control, Django, JOB};
use super::stage::Stage;
use super::turns::take_turns;
use crate::{Bound, Figure, Row, timed};

/// Does the job from the address of the admin, and returns its last reply.
type Way = fn(&mut Contender, &str) -> String;

pub(super) fn rows(stage: &Stage, django: &Django) -> Vec<Row> {
    let mut ways: [(Kind, Way, &str, Bound); 5] = [
        (Kind::ArcMcp, arc_steps, "", Bound::None),
        (Kind::Playwright, playwright_calls, "", Bound::AtMost(0.35)),
        (Kind::PlaywrightTuned, playwright_calls, "", Bound::None),
        (Kind::PlaywrightTuned, playwright_script, ", as one script", Bound::None),
        (Kind::AgentBrowser, agent_browser_batch, ", as one batch", Bound::None),
    ];
    let [times] = take_turns(5, &mut ways, |(kind, way, ..), _| {
        let (_running, took) = timed(|| {
            let mut contender = kind.start(stage);
            let reply = way(&mut contender, &django.url(""));
            contender.until(reply, Django::lists_the_user);
            contender
        });
        django.check_and_reset();
        [took]
    });
    let row = |((kind, _, how, bound), theirs): ((Kind, Way, &str, Bound), _)| {
        let peer = format!("{}{how}", kind.name());
        Row::new(
            "The Django job as one `steps` call",
            Figure::Time(times[0]),
            peer,
            Figure::Time(theirs),
            bound,
        )
    };
    ways.into_iter().zip(times).skip(1).map(row).collect()
}

fn selector(control: Control) -> String {
    control.selector.to_owned()
}

fn arc_steps(arc: &mut Contender, url: &str) -> String {
    let mut steps = vec![json!({"action": "open", "url": url})];
    steps.extend(JOB.iter().flat_map(|form| form.arc_steps()));
    arc.call("arc_browser_steps", json!({"steps": steps, "view": "tree"}))
}

fn playwright_calls(playwright: &mut Contender, url: &str) -> String {
    let mut reply = playwright.navigate(url);
    for form in &JOB {
        if !form.fields.is_empty() {
            playwright.reply("browser_fill_form", form.playwright_fields(selector));
        }
        reply = playwright.click(form.button.selector);
    }
    reply
}

fn playwright_script(playwright: &mut Contender, url: &str) -> String {
    let mut lines = vec![format!("await page.goto({url:?});")];
    for form in &JOB {
        lines.extend(form.fields.iter().map(|(field, value)| match field.role {
            "checkbox" => format!("await page.check({:?});", field.selector),
            _ => format!("await page.fill({:?}, {value:?});", field.selector),
        }));
        lines.push(format!("await page.click({:?});", form.button.selector));
    }
    playwright.call(
        "browser_run_code_unsafe",
        json!({"code": format!("async (page) => {{ {} }}", lines.join(" "))}),
    )
}

fn agent_browser_batch(agent_browser: &mut Contender, url: &str) -> String {
    let mut words = vec!["batch".to_owned(), "--bail".to_owned(), format!("open {url}")];
    for form in &JOB {
        // Its click does not wait for the next page.
        words.extend(form.controls().take(1).map(|first| format!("wait {:?}", first.selector)));
        words.extend(form.agent_browser_commands(selector));
    }
    words.extend(["wait \"#changelist-search .quiet a\"", "snapshot -i -c -s main"].map(String::from));
    agent_browser.shell(&words.iter().map(String::as_str).collect::<Vec<_>>())
}
