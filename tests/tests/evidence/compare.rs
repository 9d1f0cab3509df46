//! Comparing images.

use std::io::Cursor;

use arc_core::Code;
use arc_core::compare::{self, Comparison};
use arc_tests::{Calls, Fixture, Folder};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use serde_json::json;

use crate::support::*;

const WHITE: Rgba<u8> = Rgba([255; 4]);

fn encoded(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// White, with boxes of one grey. Each is x, y, width and height.
fn boxes(width: u32, height: u32, grey: u8, boxes: &[[u32; 4]]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let inside = |&[left, top, across, down]: &[u32; 4]| {
            (left..left + across).contains(&x) && (top..top + down).contains(&y)
        };
        if boxes.iter().any(inside) { Rgba([grey, grey, grey, 255]) } else { WHITE }
    })
}

fn compared(a: impl Into<DynamicImage>, b: impl Into<DynamicImage>) -> Comparison {
    let (a, b) = (encoded(a), encoded(b));
    let found = compare::pngs(&a, &b).unwrap();
    assert_eq!(compare::pngs(&b, &a).unwrap().regions, found.regions);
    found
}

fn regions(found: &Comparison) -> Vec<[u32; 4]> {
    found.regions.iter().map(|region| [region.x, region.y, region.width, region.height]).collect()
}

#[test]
fn each_changed_pixel_is_counted_and_placed() {
    let changes = [[0, 0, 1, 1], [100, 10, 30, 20], [10, 80, 150, 1], [199, 119, 1, 1]];
    // The second is a faint change of background, which a threshold for photographs would miss.
    for grey in [0, 249] {
        let found = compared(boxes(200, 120, 0, &[]), boxes(200, 120, grey, &changes));
        assert_eq!((found.changed_pixels, regions(&found), found.sizes), (752, changes.into(), None));
    }
    let moved = compared(boxes(60, 60, 0, &[[10, 10, 20, 20]]), boxes(60, 60, 0, &[[11, 10, 20, 20]]));
    assert_eq!(moved.changed_pixels, 40);
}

#[test]
fn scattered_changes_make_few_regions_that_hold_them_all() {
    let dots: Vec<_> = (0..60).map(|n| [n % 10 * 50, n / 10 * 50, 1, 1]).collect();
    let found = compared(boxes(500, 300, 0, &[]), boxes(500, 300, 0, &dots));
    assert!(found.changed_pixels == 60 && found.regions.len() <= 20);
    let holds = |x, y| {
        regions(&found).iter().any(|&[left, top, across, down]| {
            (left..left + across).contains(&x) && (top..top + down).contains(&y)
        })
    };
    assert!(dots.iter().all(|&[x, y, ..]| holds(x, y)));
}

#[test]
fn antialiasing_is_no_change_but_a_new_shape_is() {
    let disc = |radius: f32, softness: f32| {
        RgbaImage::from_fn(100, 100, |x, y| {
            let outside = (x as f32 - 50.0).hypot(y as f32 - 50.0) - radius;
            let grey = ((outside / softness + 0.5).clamp(0.0, 1.0) * 255.0) as u8;
            Rgba([grey, grey, grey, 255])
        })
    };
    assert!(disc(30.0, 1.0).pixels().zip(disc(30.0, 0.001).pixels()).filter(|(a, b)| a != b).count() > 150);
    assert_eq!(compared(disc(30.0, 1.0), disc(30.0, 0.001)).changed_pixels, 0);
    assert!(compared(disc(30.0, 1.0), disc(33.0, 1.0)).changed_pixels > 350);

    let divider = |colour| {
        RgbaImage::from_fn(50, 9, |_, y| {
            [Rgba([34, 34, 34, 255]), Rgba(colour), WHITE][y.clamp(3, 5) as usize - 3]
        })
    };
    assert_eq!(compared(divider([153, 153, 153, 255]), divider([255, 0, 0, 255])).changed_pixels, 50);
}

#[test]
fn only_what_is_seen_counts_and_not_how_it_is_stored() {
    let image = DynamicImage::from(boxes(40, 30, 90, &[[5, 5, 10, 10]]));
    for other in [
        image.to_rgb8().into(),
        image.to_luma8().into(),
        image.to_luma_alpha8().into(),
        DynamicImage::from(image.to_rgb16()),
    ] {
        assert_eq!(compared(image.clone(), other), Comparison::default());
    }
    let plain = |pixel| RgbaImage::from_pixel(4, 4, Rgba(pixel));
    assert_eq!(compared(plain([255, 0, 0, 0]), plain([0, 0, 255, 0])).changed_pixels, 0);
    assert_eq!(compared(plain([255, 255, 255, 0]), plain([255; 4])).changed_pixels, 16);
    assert_eq!(compare::pngs(&sample("interlaced.png"), &encoded(image)).unwrap(), Comparison::default());
}

#[tokio::test]
async fn the_tool_compares_different_sizes_and_refuses_what_it_cannot_read() {
    let fixture = Fixture::new(Folder::empty());
    let (agent, whole) = (&fixture.agent, encoded(boxes(50, 40, 0, &[[2, 2, 3, 3]])));
    let first = put(agent, whole.clone()).await.artifact_id;
    let with = async |bytes| json!({"action": "compare", "artifact_id": first, "with": put(agent, bytes).await.artifact_id});

    let reply = agent.ok("arc_artifact", with(encoded(boxes(40, 45, 0, &[]))).await).await;
    assert_eq!(reply.data["regions"][1], json!({"x": 2, "y": 2, "width": 3, "height": 3}));
    insta::assert_snapshot!(reply.text, @r"
    609 pixels changed in 3 regions; the images differ in size: 50x40 and 40x45
    10x40 at 40,0
    3x3 at 2,2
    40x5 at 0,40
    ");

    let mut flipped = whole.clone();
    flipped[whole.len() - 30] ^= 0xff;
    for (bytes, code, cause) in [
        (sample("baseline.jpg"), Code::UnsupportedMedia, "is not a PNG"),
        (whole[..whole.len() / 2].into(), Code::UnsupportedMedia, "is cut short"),
        (flipped, Code::UnsupportedMedia, "is a damaged PNG"),
        (sample("huge.png"), Code::TooLarge, "is 60000x60000"),
    ] {
        let arguments = with(bytes).await;
        let error = agent.refused("arc_artifact", arguments.clone()).await;
        assert_eq!(error.code(), code, "{error}");
        assert!(
            error.message().contains(cause) && error.message().contains(arguments["with"].as_str().unwrap()),
            "{error}"
        );
    }
    let elsewhere = Folder::empty();
    let stranger = fixture.host.room(elsewhere.path()).unwrap().agent("stranger");
    assert_eq!(stranger.refused("arc_artifact", with(whole).await).await.code(), Code::NotFound);
}
