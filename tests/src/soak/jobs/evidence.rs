//! Artifacts, and showing them to the operator.

use std::io::Cursor;
use std::sync::atomic::Ordering;

use arc_core::Result;
use base64::Engine;
use image::{GrayImage, ImageFormat, Luma};
use serde_json::{Value, json};

use crate::soak::agent::Agent;

pub(super) async fn artifacts(agent: &Agent) -> Result<()> {
    let artifact = async |arguments| agent.call("arc_artifact", arguments).await;
    let (receipt, again, blank) = (put(agent, 12).await?, put(agent, 12).await?, put(agent, 0).await?);
    let id = &receipt["artifact_id"];
    assert_eq!((&again["artifact_id"], &again["replayed"]), (id, &json!(true)));
    assert_eq!(artifact(json!({"action": "get", "artifact_id": id})).await?, receipt);
    let listed = artifact(json!({"action": "list"})).await?;
    assert!(listed["artifacts"].as_array().unwrap().contains(&receipt), "{id} is not listed");
    let compared =
        artifact(json!({"action": "compare", "artifact_id": id, "with": blank["artifact_id"]})).await?;
    assert_eq!(compared["changed_pixels"], 12 * 12);

    for command in [
        json!({"verb": "open_artifact", "artifact_id": id}),
        json!({"verb": "open_preview", "artifact_id": id}),
        json!({"verb": "focus_message", "message_id": receipt["message_id"]}),
        json!({"verb": "open_rail_tab", "tab": "receipts"}),
        json!({"verb": "open_room"}),
    ] {
        assert_eq!(agent.call("arc_ui_command", command).await?["delivered"], 1);
        agent.site.ui_commands.fetch_add(1, Ordering::SeqCst);
    }
    agent.site.receipts.lock().unwrap().extend([receipt, blank]);
    Ok(())
}

/// A black square on white. The agent's word after the image's end makes the bytes unlike any others.
async fn put(agent: &Agent, side: u32) -> Result<Value> {
    let mut png = Vec::new();
    let image = GrayImage::from_fn(32, 32, |x, y| Luma([if x < side && y < side { 0 } else { 255 }]));
    image.write_to(&mut Cursor::new(&mut png), ImageFormat::Png).unwrap();
    png.extend(agent.word.as_bytes());
    let (data, id) = (base64::engine::general_purpose::STANDARD.encode(png), format!("{}{side}", agent.word));
    agent
        .call(
            "arc_artifact",
            json!({"action": "put", "data_base64": data, "alt": "A square", "request_id": id}),
        )
        .await
}
