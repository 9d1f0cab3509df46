//! The images that go to a model.

use std::io::Cursor;

use arc_tests::Folder;
use arc_tests::cli::Cli;
use base64::Engine;
use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};

use crate::session::Session;

fn png(width: u32, height: u32, pixel: impl FnMut(u32, u32) -> Rgb<u8>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(RgbImage::from_fn(width, height, pixel))
        .write_to(&mut bytes, ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// Stores the image, and gets it as a model would: its receipt, and the result.
fn get(arc: &Cli, image: &[u8]) -> (Value, Value) {
    let receipt = arc.json(&["artifact", "add", "-", "A picture"], image).into_result().unwrap().data;
    let arguments =
        json!({"action": "get", "artifact_id": receipt["artifact_id"], "data_base64": "", "alt": ""});
    (receipt, Session::open(arc, &["mcp"]).call("arc_artifact", arguments))
}

fn images(result: &Value) -> Vec<Vec<u8>> {
    assert!(result.to_string().len() <= 1_000_000);
    let encoded = result["content"].as_array().unwrap().iter().filter_map(|block| block["data"].as_str());
    encoded.map(|data| base64::engine::general_purpose::STANDARD.decode(data).unwrap()).collect()
}

#[test]
fn a_small_image_goes_as_it_is_and_a_damaged_one_to_nobody() {
    let folder = Folder::empty();
    let (arc, image) = (Cli::new(folder.path()), png(30, 20, |_, _| Rgb([9; 3])));
    let (receipt, result) = get(&arc, &image);
    assert_eq!(images(&result), [image]);

    std::fs::write(receipt["path"].as_str().unwrap(), png(30, 20, |_, _| Rgb([8; 3]))).unwrap();
    let id = receipt["artifact_id"].as_str().unwrap();
    let result =
        Session::open(&arc, &["mcp"]).call("arc_artifact", json!({"action": "get", "artifact_id": id}));
    assert!(result["isError"] == true && images(&result).is_empty(), "{result}");
    let copied = arc.json(&["artifact", "get", id, "-o", "copy.png"], b"");
    assert_eq!(
        (copied.error().unwrap().code(), folder.join("copy.png").exists()),
        (arc_core::Code::Storage, false)
    );
}

#[test]
fn a_long_page_goes_as_tiles_that_show_all_of_it() {
    let folder = Folder::empty();
    let page = png(300, 9000, |_, y| Rgb([(y / 2250 * 60) as u8, 0, 0]));
    let arc = Cli::new(folder.path());
    let (receipt, result) = get(&arc, &page);
    let tiles: Vec<_> =
        images(&result).iter().map(|tile| image::load_from_memory(tile).unwrap().into_rgb8()).collect();
    assert!(tiles.iter().all(|tile| tile.dimensions() == (267, 2000)));
    assert_eq!(Vec::from_iter(tiles.iter().map(|tile| tile.get_pixel(100, 1000)[0])), [0, 60, 120, 180]);
    assert!(result["content"][1]["text"].as_str().unwrap().contains("scaled to 89%, 267x8000, in 4 tiles"));
    assert_eq!(std::fs::read(receipt["path"].as_str().unwrap()).unwrap(), page);
}

#[test]
fn a_heavy_image_is_made_light_enough_and_one_that_cannot_be_decoded_is_said_to_be() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    let noise = png(800, 600, |_, _| Rgb([(); 3].map(|()| fastrand::u8(..))));
    let (_, result) = get(&arc, &noise);
    assert_eq!(images(&result).len(), 1);

    let (_, result) = get(&arc, &noise[..1_000_000]);
    assert!(images(&result).is_empty() && result["content"][1]["text"].as_str().unwrap().contains("no copy"));
}
