//! Servers that are healthy though they do not answer a plain request with 200.

use std::process::Command;

use arc_core::Code;
use arc_tests::preview::{SERVER, TOOL, Web, fixture, probes};
use arc_tests::{Calls, Fixture, eventually, free_port, succeed};
use serde_json::json;

async fn with_certificate() -> Fixture {
    let fixture = fixture().await;
    let words = "req -x509 -newkey rsa:2048 -nodes -subj /CN=elsewhere.invalid -keyout key.pem -out cert.pem";
    succeed(Command::new("openssl").args(words.split(' ')).current_dir(fixture.folder.path()));
    fixture
}

#[tokio::test]
async fn an_https_only_server_has_an_https_url_and_stays_healthy() {
    let fixture = with_certificate().await;
    for version in ["TLSv1_2", "TLSv1_3"] {
        let port = free_port();
        let argv = [SERVER[0], SERVER[1], "--tls", version, "--log", "--no-reuse"];
        let target = fixture.agent.call(fixture.request(&argv, port)).await.unwrap();
        assert_eq!((&target.url, target.warnings.len()), (&format!("https://127.0.0.1:{port}/"), 0));
        eventually("it is probed again", async || fixture.logs().concat().contains("repeated by")).await;
        assert!(fixture.room.targets()[0].healthy);
        fixture.room.stop_target("web").await.unwrap();
    }
}

/// As Go's and nginx's do.
#[tokio::test]
async fn so_has_one_that_answers_a_plain_request_with_400() {
    let (fixture, port) = (with_certificate().await, free_port());
    let script = r#"
        const [fs, https, net] = ["fs", "https", "net"].map(require);
        const keys = { key: fs.readFileSync("key.pem"), cert: fs.readFileSync("cert.pem") };
        const secure = https.createServer(keys, (_, response) => response.end());
        net.createServer((socket) => socket.on("error", () => {}).once("readable", () => {
            const first = socket.read(1);
            if (first?.[0] !== 22) return socket.resume().end("HTTP/1.0 400 Bad Request\r\n\r\n");
            socket.unshift(first);
            secure.emit("connection", socket);
        })).listen(process.env.PORT, "127.0.0.1");"#;
    let target = fixture.agent.call(fixture.request(&["node", "-e", script], port)).await.unwrap();
    assert_eq!(target.url, format!("https://127.0.0.1:{port}/"));
}

#[tokio::test]
async fn a_redirect_to_localhost_is_followed_under_that_name() {
    let (fixture, port) = (fixture().await, free_port());
    let request = fixture.request(&SERVER, port).health_path(format!("/to/http://localhost:{port}/en"));
    assert!(fixture.agent.call(request).await.unwrap().healthy);
    assert_eq!(probes(port)[..2], [format!("127.0.0.1:{port}"), format!("localhost:{port}")]);
}

#[tokio::test]
async fn health_status_names_the_healthy_answer_and_the_error_suggests_it() {
    let (fixture, port) = (fixture().await, free_port());
    let more = json!({"health_path": "/status/401", "timeout_seconds": 5});
    let error = fixture.agent.refused(TOOL, fixture.arguments(port, more)).await;
    assert!(error.hint().unwrap().ends_with("accept that answer with health_status 401"), "{error}");

    let request = fixture.request(&SERVER, port).health_path("/status/401");
    assert!(fixture.agent.call(request.clone().health_status(401)).await.unwrap().healthy);
    assert_eq!(fixture.agent.call(request).await.unwrap_err().code(), Code::NameTaken);

    // A redirect that is the wanted answer is not followed.
    let more = json!({"name": "login", "health_path": "/hops/99", "health_status": 302});
    assert_eq!(fixture.agent.ok(TOOL, fixture.arguments(free_port(), more)).await["healthy"], true);
}
