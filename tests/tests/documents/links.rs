use arc_core::Code;
use arc_core::tools::{LinkDirection, ListLinks};
use arc_core::workspace::Links;
use arc_tests::{Calls, Fixture, Folder};
use insta::assert_snapshot;
use serde_json::json;

use crate::fixture;

const PLAN: &str = "---\naliases: [Roadmap]\n---\n# Plan\n## Key dates!\ntext ^b1\n## Notes\n## Notes\n<a id=\"old\"></a>\n[up](#plan)\n";
const LOG: &str = r#"---
see: "[[My Plan]]"
---
[a](../docs/My%20Plan.md#key-dates) [b](</docs/My Plan.md#notes-1>)
[c][ref] and [[my plan#Key dates|then]]
![[My Plan#^b1]] [[Roadmap]] [[docs/My Plan#Plan#Notes]]
| [[My Plan\|in a table]] | <a href="../docs/My Plan.md#old">d</a> |
[e](../docs/My%20Plan.md#costs)
[[Nowhere]] [f](gone.md) [g](../../outside.md)
`[[My Plan]]` \[\[My Plan\]\] [h](https://a.example/x.md) ![i](i.png) ![[j.png]]

```
[[My Plan]]
```

[ref]: ../docs/My%20Plan.md
"#;

#[tokio::test]
async fn links_of_every_kind_are_resolved_and_none_in_code() {
    let fx = fixture(&[("docs/My Plan.md", PLAN), ("notes/log.md", LOG)]);
    let list =
        async |direction, path: &str| fx.agent.call(ListLinks::new(direction).path(path)).await.unwrap();
    let incoming = list(LinkDirection::In, "docs/My Plan.md").await;
    assert_snapshot!(incoming.text, @r"
    notes/log.md:2,4,5,6,7
    notes/log.md:8: ../docs/My%20Plan.md#costs (no such anchor)
    [11 links]
    ");
    assert_eq!(
        json!(incoming.links[4]),
        json!({"path": "notes/log.md", "line": 5, "target": "my plan#Key dates", "resolved": "docs/My Plan.md"})
    );
    assert_snapshot!(list(LinkDirection::Broken, "").await.text, @r"
    notes/log.md:8: ../docs/My%20Plan.md#costs -> docs/My Plan.md (no such anchor)
    notes/log.md:9: Nowhere (no such document)
    notes/log.md:9: gone.md (no such document)
    [3 links]
    ");
    let outgoing = list(LinkDirection::Out, "notes/log.md").await;
    assert!(outgoing.text.ends_with("9: ../../outside.md (not checked)\n[14 links]"), "{}", outgoing.text);
}

#[tokio::test]
async fn a_name_means_the_nearest_document_and_an_ignored_one_is_not_missing() {
    let fx = fixture(&[
        (".gitignore", "out/\n"),
        ("out/api.md", "[[todo]]"),
        ("a/todo.md", ""),
        ("b/todo.md", ""),
        ("b/README.md", ""),
        ("b/c/x.md", "[[Todo]] [[a/todo]] [1](../../out/api.md) [2](../) [3](../todo.html) [4](../Todo.md)"),
    ]);
    let links = fx.agent.call(ListLinks::new(LinkDirection::Out).path("b/c/x.md")).await.unwrap().data.links;
    let resolved: Vec<_> = links.iter().map(|link| link.resolved.as_deref().unwrap_or("-")).collect();
    assert_eq!(resolved, ["b/todo.md", "a/todo.md", "out/api.md", "b/README.md", "b/todo.md", "-"]);
    for direction in [LinkDirection::In, LinkDirection::Out] {
        assert_eq!(fx.agent.call(ListLinks::new(direction).path("out/api.md")).await.unwrap().total, 1);
    }
}

#[tokio::test]
async fn nothing_hidden_or_denied_shows_through_a_link_a_count_or_a_filter() {
    let open =
        ("a.md", "[[pay]] [[Salary]] [1](hr/pay.md#bands) [2](.old/x.md) [3](alias.md) [4](x.txt) [5](hr/)");
    let secret = "---\naliases: [Salary]\nstatus: secret\n---\n# Bands\n[[a]] [[gone]] #tag\n";
    let with = fixture(&[
        open,
        ("hr/pay.md", secret),
        ("hr/README.md", "---\na: [\n---\n"),
        (".old/x.md", secret),
        ("x.txt", ""),
    ]);
    std::os::unix::fs::symlink("hr/pay.md", with.folder.join("alias.md")).unwrap();
    with.room.update(|settings| settings.deny.push("hr/".into())).await.unwrap();
    let without = fixture(&[open]);
    for (tool, arguments) in [
        ("list_links", json!({"direction": "out"})),
        ("list_links", json!({"direction": "broken"})),
        ("list_links", json!({"direction": "in", "path": "a.md"})),
        ("list_files", json!({"where": ["statu=secret"]})),
        ("list_files", json!({"where": ["tags=tag"], "glob": ["hr/**", ".old/**"]})),
        ("search_text", json!({"text": "# bands", "files_only": true})),
        ("read_file", json!({"path": "pay"})),
    ] {
        assert_eq!(
            with.agent.envelope(tool, arguments.clone()).await,
            without.agent.envelope(tool, arguments).await
        );
    }
    let refusal = with.agent.refused("list_links", json!({"direction": "in", "path": "hr/pay.md"})).await;
    assert_eq!(refusal.code(), Code::OutOfScope);
}

#[tokio::test]
async fn pages_of_links_join_up_until_the_links_change() {
    let folder = Folder::with(&[("a.md", &(0..1500).map(|n| format!("[[gone {n}]]\n")).collect::<String>())]);
    let (fx, mut arguments) = (Fixture::new(folder), json!({"direction": "broken"}));
    let links = fx.agent.every("list_links", "links", arguments.clone()).await;
    assert!(links.iter().map(|link| link["line"].as_u64().unwrap()).eq(1..=1500));
    arguments["cursor"] = fx.agent.ok("list_links", arguments.clone()).await.data["next_cursor"].take();
    fx.folder.write("gone 3.md", "");
    assert_eq!(fx.agent.refused("list_links", arguments).await.code(), Code::StaleCursor);
}

#[test]
fn formulas_hold_no_links_and_anchors_are_named_as_browsers_name_them() {
    let folder = Folder::with(&[(
        "a.md",
        "# Top one\n$m[[1,2]]$ <code>[[x]]</code> <a name=raw></a> It costs $5, [[a]] $6.\n\n\
         [1](#raw) [2](#user-content-top-one) [3](#:~:text=costs) <a href=gone.md>4</a>\n",
    )]);
    let links = Links::build(&crate::workspace(&folder)).unwrap();
    assert_eq!(links.outgoing(&links.documents()[0]).count(), 5);
    assert_eq!(links.broken().map(|link| link.target).collect::<Vec<_>>(), ["gone.md"]);
}

#[tokio::test]
async fn of_many_namesakes_each_link_gets_its_own() {
    let fx = Fixture::new(Folder::empty());
    (0..20).for_each(|n| fx.folder.write(&format!("site/{n}/Index.md"), ""));
    for n in [3, 7] {
        fx.folder.write(
            &format!("site/{n}/more/a.md"),
            "[[index]] [[index]] [[12/index]] [[site/5/index]] [[x/5/index]]",
        );
    }
    let links = fx.agent.every("list_links", "links", json!({"direction": "out"})).await;
    let folders: Vec<_> = links
        .iter()
        .map(|link| link["resolved"].as_str().and_then(|path| path.split('/').nth(1)).unwrap_or("-"))
        .collect();
    assert_eq!(folders.join(" "), "3 3 12 5 - 7 7 12 5 -");
}
