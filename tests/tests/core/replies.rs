//! A reply that went through JSON is the same reply.

use std::fmt::Debug;

use arc_core::tools::{
    CheckQuotes, FileAtCommit, GitBlame, GitDiff, GitLog, ListFiles, ListTargets, OpenPage, Quote, ReadFile,
    RegisterTarget, Reply, Screenshot, SearchDocuments, SearchHistory, SearchText, ShowCommit, Tool,
};
use arc_tests::{Fixture, free_port, project, static_server};
use serde::de::DeserializeOwned;

async fn round_trip<T: Tool>(fixture: &Fixture, request: T) -> Reply<T::Output>
where
    T::Output: DeserializeOwned + PartialEq + Debug,
{
    let reply = fixture.agent.call(request).await.unwrap();
    let read: Reply<T::Output> = serde_json::from_str(&serde_json::to_string(&reply).unwrap()).unwrap();
    assert_eq!(read, reply);
    reply
}

#[tokio::test]
async fn replies_about_documents_and_history_can_be_deserialised() {
    let fixture = Fixture::new(project());
    fixture.folder.write("notes/team.md", "# Team\n\nWe meet on Fridays. See [the plan](../plan.md).\n");

    round_trip(&fixture, ListFiles::new()).await;
    round_trip(&fixture, SearchDocuments::new("launch")).await;
    round_trip(&fixture, SearchText::new("March")).await;
    round_trip(&fixture, ReadFile::new("plan.md")).await;
    round_trip(&fixture, CheckQuotes::new([Quote::new("plan.md", 5, "launch day is 9 March")])).await;
    round_trip(&fixture, GitLog::new().limit(1)).await;
    round_trip(&fixture, ShowCommit::new("HEAD")).await;
    round_trip(&fixture, FileAtCommit::new("plan.md", "HEAD~1")).await;
    round_trip(&fixture, SearchHistory::new("March")).await;
    round_trip(&fixture, GitDiff::new()).await;
    round_trip(&fixture, GitBlame::new("notes/team.md")).await;
}

#[tokio::test]
async fn replies_about_targets_pages_and_evidence_can_be_deserialised() {
    let (fixture, port) = (Fixture::new(project()).full().await, free_port());
    let register = RegisterTarget::new("site", fixture.folder.path(), static_server(port), port);
    let target = round_trip(&fixture, register).await;

    round_trip(&fixture, ListTargets::new()).await;
    round_trip(&fixture, OpenPage::new(&target.url)).await;
    round_trip(&fixture, Screenshot::new("The page")).await;
    fixture.host.shutdown().await;
}
