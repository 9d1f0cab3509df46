use serde_json::{Value, json};

use crate::app::App;

#[tokio::test]
async fn an_order_is_filled_in_from_a_sorted_grid() {
    let app = App::start("pages", "/mui/").await;
    app.type_into(r#"combobox "Supplier""#, "North").await;
    app.click(r#"option "Northern Timber""#).await;
    app.click(r#"combobox "Shipping""#).await;
    app.click(r#"option "Rail""#).await;
    app.click(r#"switch "Insured""#).await;

    app.click(r#"button "Choose date, selected date is Mar 10, 2030""#).await;
    app.click(r#"button "Next month""#).await;
    // March slides out while April slides in, and each has a 17th.
    app.wait_for_count(r#"gridcell "17""#, 1).await;
    app.click(r#"gridcell "17""#).await;
    app.wait_until_gone(r#"dialog "Delivery""#).await;

    // The track is 400 px long, and its thumb is at 20.
    app.act(json!({"action": "drag", "on": r#"slider "Deposit""#, "dx": 120, "dy": 0})).await;
    app.wait_for(r#"slider "Deposit" value "50""#).await;
    app.press("ArrowRight").await;

    // The scarcest parts are far down, in rows that are not rendered until the grid is sorted.
    app.wait_until_gone(r#""Copper rivet""#).await;
    app.click(r#"columnheader "In stock""#).await;
    app.wait_for(r#"columnheader "In stock" ascending"#).await;
    for (part, quantity) in [("Brass spring", "12"), ("Copper rivet", "30")] {
        app.act(json!({"action": "click", "on": format!(r#"gridcell "0" (in "{part}")"#), "count": 2})).await;
        app.type_into(&format!(r#"spinbutton (in "{part}")"#), quantity).await;
        app.press("Enter").await;
    }
    app.click(r#"button icon "delete" (in "Brass spring")"#).await;

    app.announces(app.click(r#"button "Place order""#).await, "Order placed").await;
    let order = json!({"supplier": "Northern Timber", "shipping": "Rail", "delivery": "2030-04-17", "deposit": 55,
        "insured": true, "lines": [{"name": "Copper rivet", "quantity": 30}]});
    assert_eq!(app.saved("order", &Value::Null).await, order);
}
