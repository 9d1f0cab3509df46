//! What must hold of lines, descriptions and changes, for any tree.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::description::Description;
use super::line::{Change, Line};
use super::node::{Bounds, Node, RowCount, for_each_mut};
use super::page_tree::Tree;
use super::reference::Ref;
use super::role::{NodeState, Role};
use super::search::Search;

/// Texts that look like the syntax around them, or like each other.
const FRAGMENTS: &[&str] = &[
    "Milk",
    "Buy Milk",
    "a",
    " ",
    "\"",
    "\\",
    "\n",
    "\t",
    ")",
    "(in \"",
    "#2",
    "@e1",
    "…",
    "[1,2 3x4]",
    " | ",
    "value",
    "日本語",
    "👩‍🚀",
    "e\u{301}",
    "\u{202e}",
    "\u{e0041}",
    "\0",
    "- ",
    ".",
];

fn text() -> impl Strategy<Value = String> {
    let fragment =
        prop_oneof![4 => select(FRAGMENTS).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    let repeats = prop_oneof![6 => Just(1), 1 => 20..200_usize];
    (vec(fragment, 1..5), repeats).prop_map(|(parts, repeats)| format!("x{}", parts.concat()).repeat(repeats))
}

fn leaf() -> impl Strategy<Value = Node> {
    let texts =
        (option::of(text()), option::of(text()), option::of(text()), option::of(text()), option::of(text()));
    let rest = (select(Role::ALL), vec(select(NodeState::ALL), 0..3), vec(text(), 0..30), any::<[bool; 3]>());
    (texts, rest).prop_map(
        |((name, value, icon, error, row), (role, states, options, [listed, counted, boxed]))| {
            let bounds = boxed.then_some(Bounds { x: -3, y: 40, width: 120, height: 0 });
            if role == Role::Text || options.len() % 3 == 0 {
                return Node { bounds, ..Node::new(Role::Text, name.unwrap_or("x".into())) };
            }
            let option = |name| {
                let mut option = Node::new(Role::Option, name);
                option.source.inline = true;
                option
            };
            Node {
                value: value.filter(|_| !states.contains(&NodeState::Password)),
                rows: counted.then_some(RowCount { rendered: 7, total: 7 + u64::from(listed) }),
                children: options.into_iter().filter(|_| listed).map(option).collect(),
                states,
                icon,
                error,
                row,
                bounds,
                ..Node::new(role, name.unwrap_or_default())
            }
        },
    )
}

/// Few names, so that many nodes are alike.
fn tree() -> impl Strategy<Value = Tree> {
    let names = || select(&["", "Milk", "Buy Milk", "Eggs"][..]);
    let leaf = (select(&[Role::Button, Role::Checkbox, Role::Link][..]), names(), names()).prop_map(
        |(role, name, row)| Node {
            row: Some(row.to_owned()).filter(|row| !row.is_empty()),
            ..Node::new(role, name)
        },
    );
    let node = leaf.prop_recursive(3, 30, 5, move |inner| {
        let parts = (select(&[Role::Form, Role::ListItem, Role::Dialog][..]), names(), vec(inner, 1..5));
        parts.prop_map(|(role, name, children)| Node { children, ..Node::new(role, name) })
    });
    (vec(node, 0..6), any::<u32>()).prop_map(|(mut nodes, first)| {
        let mut id = u64::from(first);
        for_each_mut(&mut nodes, &mut |node| (node.source.id.node, id) = (id, id + 1));
        Tree { nodes, ..Tree::default() }
    })
}

fn assert_own_lines_match(node: &Node, shown: &Node) {
    let tree = Tree { nodes: vec![node.clone()], ..Tree::default() };
    for line in Line::of(std::slice::from_ref(shown), 2).iter().filter(|line| line.node.role != Role::Option)
    {
        // What a transparent field holds cannot be seen either.
        if line.depth > 2 && node.is(NodeState::Transparent) {
            continue;
        }
        let description: Description =
            line.to_string().parse().unwrap_or_else(|error| panic!("{line} {error}"));
        assert!(description.fits(node) && tree.matching(&description).len() == 1, "{line}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_line_without_its_ref_matches_its_own_node(node in leaf()) {
        assert_own_lines_match(&node, &node);
    }

    #[test]
    fn so_does_an_excerpt_around_a_match(before in text(), after in text()) {
        let node = Node::new(Role::Text, format!("{before} needle {after}"));
        let found = Search::new("needle").among(std::slice::from_ref(&node));
        prop_assert_eq!(found.len(), 1);
        assert_own_lines_match(&node, &found[0]);
    }

    #[test]
    fn a_line_is_one_line_with_only_its_own_ref(node in leaf()) {
        let line = Node { reference: Some(Ref(5)), ..node }.to_string();
        prop_assert_eq!((line.lines().count(), line.matches("@e5").count(), line.matches("@e1").count()), (1, 1, 0));
        prop_assert!(line.parse::<Description>().is_err());
    }

    #[test]
    fn a_description_survives_being_written_out(node in leaf(), position in 1..9_u8) {
        let description: Description = format!("{node} #{position}").parse().unwrap();
        prop_assert_eq!(description.to_string().parse(), Ok(description));
    }

    #[test]
    fn any_text_is_parsed_or_refused(parts in vec(prop_oneof![text(), select(FRAGMENTS).prop_map(String::from), Just("button".to_owned())], 0..6)) {
        if let Ok(description) = parts.join(" ").parse::<Description>() {
            prop_assert_eq!(description.to_string().parse(), Ok(description));
        }
    }

    #[test]
    fn a_node_is_described_so_that_no_other_matches(tree in tree()) {
        for node in tree.iter() {
            let Some(description) = tree.describe(node) else {
                prop_assert!(node.descendants().any(|inner| inner.role == node.role));
                continue;
            };
            prop_assert_eq!(tree.matching(&description.to_string().parse().unwrap()), [node]);
        }
    }

    #[test]
    fn changes_account_for_every_line(before in tree(), after in tree()) {
        prop_assert_eq!(before.changes_since(&before), []);
        let changes = after.changes_since(&before);
        let texts = |lines: &[Line], change| -> Vec<_> {
            lines.iter().filter(|line| line.change == change).map(|line| (line.depth, line.node.to_string())).collect()
        };
        let mut left = [texts(&before.lines(), None), texts(&changes, Some(Change::Added))].concat();
        let mut right = [texts(&after.lines(), None), texts(&changes, Some(Change::Removed))].concat();
        left.sort();
        right.sort();
        prop_assert_eq!(left, right);
    }
}

#[test]
fn a_mistaken_description_says_what_is_wrong() {
    for (given, problem) in [
        ("Save", "a name goes in double quotes"),
        ("buton \"Save\"", "the nearest is `button`"),
        ("button 'Save'", "a name goes in double quotes"),
        ("button \"Save", "never closed"),
        ("button \"Save\" @e3", "give the ref alone"),
        ("button link", "two roles"),
        ("button #0", "counted from #1"),
        ("button[disabled]", "no part of a line"),
        ("button (in Milk)", "in double quotes"),
        ("button (in \"\")", "not of the form"),
        ("textbox value", "after `value`"),
        ("#2", "gives no role"),
        ("\"C:\\dir\"", "escaped as in JSON"),
    ] {
        let error = given.parse::<Description>().unwrap_err().to_string();
        assert!(error.contains(problem), "{given}: {error}");
    }
}

#[test]
fn a_row_is_matched_by_whole_words_and_a_name_whole() {
    let node = Node {
        row: Some("Order 31, by ada@example.invalid: -3.5 (late)".into()),
        ..Node::new(Role::Button, "Save as")
    };
    let tree = Tree { nodes: vec![node], ..Tree::default() };
    let count = |description: &str| tree.matching(&description.parse().unwrap()).len();
    for row in ["Order 31", "31 by", "ada@example.invalid", "late", "-3.5"] {
        assert_eq!(count(&format!("button (in {row:?})")), 1, "{row}");
    }
    for row in ["Order 3", "ada", "3.5", "3", "order", "Order by"] {
        assert_eq!(count(&format!("button (in {row:?})")), 0, "{row}");
    }
    assert_eq!(["\"Save as\"", "\"Save\"", "\"Save…\"", "\"save as\""].map(count), [1, 0, 0, 0]);
}

#[test]
fn a_text_shows_across_nodes_but_numbers_do_not_run_together() {
    let nodes =
        [(Role::Link, "Home"), (Role::Link, "Stock"), (Role::Row, "Pears | 5 | 0"), (Role::Text, "7 left")];
    let tree = Tree { nodes: nodes.map(|(role, name)| Node::new(role, name)).into(), ..Tree::default() };
    for text in ["home › stock", "Pears 5 0", "Pears | 5", "7 left"] {
        assert!(tree.shows(text), "{text}");
    }
    for text in ["50", "07 left", "|", "Stock Home"] {
        assert!(!tree.shows(text), "{text}");
    }
}
