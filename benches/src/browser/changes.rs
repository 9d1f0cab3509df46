//! A click on a long page, answered with what changed and with the tree.

use arc_tests::browser::apps;
use arc_tests::tokens;
use serde_json::json;

use super::contender::{Contender, Kind};
use super::django::{Django, JOB};
use super::server::Server;
use super::stage::Stage;
use super::turns::take_turns;
use crate::{Bound, Figure, Row, timed};

pub(super) fn rows(stage: &Stage, site: &Server, django: &Django) -> Vec<Row> {
    let mut arc = Kind::ArcMcp.start(stage);
    django.add_members();
    arc.navigate(&django.url("auth/user/"));
    arc.call("arc_browser_steps", json!({"steps": JOB[0].arc_steps()}));
    let checkbox = "checkbox \"Select this object for an action - member03\"";
    let mut rows = Vec::from(toggle(&mut arc, "Django's list of 100 users", checkbox, "1 of 100 selected"));
    arc.navigate(&site.url(apps::VEC));
    rows.extend(toggle(&mut arc, "the `Vec` page", "link \"Settings\"", "Theme"));
    rows
}

/// Times the click on `control` that brings up `result`. A second click, which is not timed, takes it back.
fn toggle(arc: &mut Contender, page: &str, control: &str, result: &str) -> [Row; 2] {
    let mut views = [("changes", 0), ("tree", 0)];
    let [[changes, tree]] = take_turns(21, &mut views, |(view, cost), _| {
        let before = arc.until(String::new(), |page| page.contains(control));
        assert!(!before.contains(result), "{before}");
        // By ref, since the search for a description would add the same time to both.
        let on = format!("@{}", arc.kind.last_ref(&before, control));
        let (reply, took) =
            timed(|| arc.call("arc_browser_act", json!({"action": "click", "on": on, "view": view})));
        assert!(reply.contains(result), "{reply}");
        *cost = tokens(&reply);
        let after = arc.snapshot();
        let on = format!("@{}", arc.kind.last_ref(&after, control));
        arc.call("arc_browser_act", json!({"action": "click", "on": on, "view": "none"}));
        [took]
    });
    let (what, [changes_cost, tree_cost]) =
        (format!("A click's `changes` on {page}"), views.map(|(_, cost)| Figure::Tokens(cost)));
    [
        Row::new(&what, changes_cost, "the tree", tree_cost, Bound::AtMost(0.1)),
        Row::new(&what, Figure::Time(changes), "the tree", Figure::Time(tree), Bound::AtMost(1.0)),
    ]
}
