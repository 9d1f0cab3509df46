//! Acting in frames of other origins.

use arc_core::Code;
use arc_core::tools::{Click, Drag, Expect, Fill, PressKey, Screenshot, TypeText};
use arc_tests::browser::{Site, Tab};

const CARD: &str =
    "<input id=card aria-label=Card><select id=month aria-label=Month><option>May<option>June</select>
    <input id=tip type=range aria-label=Tip value=0 style=width:100px><p style=height:400px></p>
    <button style=width:90px;height:30px onclick=\"fetch('/after/300', {mode: 'no-cors'})
    .then(() => this.after(`Paid ${card.value} ${month.value} ${tip.value}`))\">Pay</button>";

#[tokio::test]
async fn a_form_is_filled_in_a_frame_of_another_port_another_site_or_a_sandbox() {
    let tab = Tab::new().await;
    let (own, other) = (tab.publish("card.html", CARD), Site::serve(tab.folder.path()).await);
    for attributes in [
        format!("src={}", other.url("card.html")),
        format!("src=http://localhost:{}/card.html", other.port),
        format!("src={own} sandbox=allow-scripts"),
    ] {
        tab.show(&format!("<p style=height:1500px>Sum</p><iframe {attributes} style='margin:30px;border:9px solid'></iframe>"))
            .await;
        tab.ok(Expect::new().on("button")).await;
        tab.ok(Fill::new([("combobox", "June"), ("textbox", "42")])).await;
        tab.ok(PressKey::new("Home")).await;
        tab.ok(TypeText::at_focus("7")).await;
        tab.ok(Drag::new("slider").by(80.0, 0.0)).await;
        let shot = tab.ok(Screenshot::new("The button").element("button")).await;
        assert_eq!((shot.width, shot.height), (90, 30), "{attributes}");
        let paid = tab.ok(Click::new("button")).await;
        assert!(paid.text.contains("Paid 742 June 100"), "{attributes}\n{}", paid.text);
    }
}

#[tokio::test]
async fn what_covers_a_frame_covers_its_controls() {
    let tab = Tab::new().await;
    tab.publish("card.html", CARD);
    let frame = format!("<iframe src=http://localhost:{}/card.html></iframe>", tab.site.port);
    tab.show(&format!(
        "{frame}<p id=veil style=position:absolute;inset:0;width:400px;height:200px;margin:0>Wait</p>"
    ))
    .await;
    tab.ok(Expect::new().on("button")).await;
    for refusal in [tab.refused(Click::new("button")).await, tab.refused(TypeText::new("textbox", "1")).await]
    {
        assert!(refusal.code() == Code::NotActionable && refusal.message().contains("p#veil"), "{refusal}");
    }
}
