//! Nothing leaves loopback. The forbidden host is a listener of the test's own on 127.0.0.2.

use std::ffi::OsString;
use std::net::{TcpListener, UdpSocket};
use std::time::Duration;

use arc_core::tools::{Click, Expect, OpenPage, TypeText, Wait};
use arc_core::{Code, Host};
use arc_tests::browser::{PlainChromium, Site, Tab, on_path, ref_of, tree};
use arc_tests::{Folder, eventually};
use fantoccini::Locator;

const NAVIGATIONS: &str = "link redirect refresh location form popup blank";
const REQUESTS: &str = "frame image script style fetch redirectedFetch beacon webSocket eventSource worker";
/// Chromium tells DevTools nothing, or too little, of these.
const UNREPORTED: &str =
    "sharedWorker serviceWorker prefetch preconnect speculation webTransport stun turn ice";
pub const ROUTES: [&str; 3] = [NAVIGATIONS, REQUESTS, UNREPORTED];

/// One port, by default of 127.0.0.2, in TCP and UDP.
pub struct Forbidden {
    tcp: TcpListener,
    udp: UdpSocket,
}

impl Forbidden {
    pub fn new() -> Self {
        Self::on("127.0.0.2")
    }

    pub fn on(host: &str) -> Self {
        let both = || {
            let tcp = TcpListener::bind((host, 0)).unwrap();
            let udp = UdpSocket::bind(tcp.local_addr().unwrap()).ok()?;
            tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
            Some(Self { tcp, udp })
        };
        std::iter::repeat_with(both).flatten().next().unwrap()
    }

    pub fn host(&self) -> String {
        self.tcp.local_addr().unwrap().to_string()
    }

    pub fn was_reached(&self) -> bool {
        self.tcp.accept().is_ok() || self.udp.recv(&mut [0; 2048]).is_ok()
    }

    /// Publishes a page whose button takes the route to here.
    fn page(&self, tab: &Tab, route: &str) -> String {
        tab.folder.write("routes.js", include_str!("routes.js"));
        tab.folder.write("worker.js", "fetch(location.search.slice(1), {mode: 'no-cors'})");
        let button = format!("<button onclick=\"take('{route}', '{}')\">Go</button>", self.host());
        tab.publish(&format!("{route}.html"), &format!("<script src=routes.js></script>{button}"))
    }
}

fn is_in(names: &str, route: &str) -> bool {
    names.split(' ').any(|name| name == route)
}

fn routes() -> Vec<(&'static str, Forbidden)> {
    let names = ROUTES.into_iter().flat_map(|names| names.split(' '));
    let routes: Vec<_> = names.map(|name| (name, Forbidden::new())).collect();
    assert_eq!(routes.len(), 26);
    routes
}

#[tokio::test]
async fn without_the_guard_every_route_arrives() {
    let tab = Tab::new().await;
    // With mDNS, WebRTC would announce itself to the network.
    let browser = PlainChromium::start(&["--disable-features=WebRtcHideLocalIpsWithMdns"]).await;
    let home = browser.window().await.unwrap();
    for (route, forbidden) in routes() {
        // A tab of its own, since the driver waits for any navigation that an earlier route left open.
        let own = browser.new_window(true).await.unwrap().handle;
        browser.switch_to_window(own.clone()).await.unwrap();
        browser.goto(&forbidden.page(&tab, route)).await.unwrap();
        // An earlier route's popup hides this page, and a hidden page does not speculate.
        browser.devtools("Page.bringToFront", serde_json::json!({})).await;
        // WebDriver's own click would wait for the navigation, which nobody answers.
        browser.find(Locator::Css("button")).await.unwrap();
        let click = "setTimeout(() => document.querySelector('button').click(), 100)";
        browser
            .devtools("Runtime.evaluate", serde_json::json!({"expression": click, "userGesture": true}))
            .await;
        eventually(&format!("{route} arrived"), async || forbidden.was_reached()).await;
        browser.switch_to_window(home.clone()).await.unwrap();
        browser.devtools("Target.closeTarget", serde_json::json!({"targetId": String::from(own)})).await;
    }
}

async fn no_route_arrives(program: &str) {
    let mut tab = Tab::on(Host::builder().chrome(on_path(program)), Folder::empty()).await;
    let (proxy, routes) = (Forbidden::new(), routes());
    let address = OsString::from(format!("http://{}", proxy.host()));
    let proxies = ["http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];
    let variables = proxies.map(|name| (name.into(), address.clone())).into_iter();
    let variables = variables.chain([("no_proxy".into(), "127.0.0.2".into())]);
    tab.fixture.agent = tab.agent.clone().with_environment(std::env::vars_os().chain(variables));

    for (route, forbidden) in &routes {
        let page = tab.ok(OpenPage::new(forbidden.page(&tab, route))).await;
        let mut outcome = tab.agent.call(Click::new(ref_of(&page, "Go"))).await;
        let mut blocked = Vec::new();
        // What is never reported is given a second, and the others are waited for.
        for _ in 0..if is_in(UNREPORTED, route) { 5 } else { 100 } {
            let Ok(reply) = &outcome else { break };
            blocked.extend(reply.blocked.clone());
            if is_in(REQUESTS, route) && !blocked.is_empty() {
                break;
            }
            outcome = tab.agent.call(Wait::new(Duration::from_millis(200))).await;
        }
        let code = outcome.err().map(|error| error.code());
        assert_eq!(code, is_in(NAVIGATIONS, route).then_some(Code::UrlRefused), "{route}");
        assert!(!is_in(REQUESTS, route) || blocked.concat().contains(&forbidden.host()), "{route}");
        assert_eq!(tab.look().await.url, page.url, "{route}");
    }
    let arrived: Vec<_> = routes.iter().filter(|(_, to)| to.was_reached()).map(|(route, _)| route).collect();
    assert!(arrived.is_empty() && !proxy.was_reached(), "{arrived:?}");
}

#[tokio::test]
async fn no_route_arrives_from_the_headless_shell() {
    no_route_arrives("chromium-headless-shell").await;
}

#[tokio::test]
async fn no_route_arrives_from_the_full_browser() {
    no_route_arrives("chromium").await;
}

#[tokio::test]
async fn no_route_arrives_from_a_frame_of_any_origin() {
    let tab = Tab::new().await;
    let other = Site::serve(tab.folder.path()).await;
    tab.folder.write("routes.js", include_str!("routes.js"));
    tab.folder.write("worker.js", "fetch(location.search.slice(1), {mode: 'no-cors'})");
    let routes = routes();
    let (leaving, staying): (Vec<_>, Vec<_>) =
        routes.iter().partition(|(route, _)| is_in(NAVIGATIONS, route));
    let sandbox = "sandbox='allow-scripts allow-forms allow-popups allow-top-navigation'";
    for frame in [
        "src=frame.html".into(),
        format!("src={}", other.url("frame.html")),
        format!("src=http://localhost:{}/frame.html", other.port),
        format!("src=frame.html {sandbox}"),
    ] {
        // The routes that leave the frame as it is are all taken at once.
        for batch in leaving.chunks(1).chain([&staying[..]]) {
            let take = |(route, to): &&(_, Forbidden)| {
                format!("try {{ take('{route}', '{}') }} catch {{}}", to.host())
            };
            let script: String = batch.iter().map(take).collect();
            tab.publish(
                "frame.html",
                &format!("<script src=routes.js></script><button onclick=\"{script}\">Go</button>"),
            );
            let url = tab.show(&format!("<iframe {frame}></iframe>")).await.url.clone();
            tab.ok(Expect::new().on("button")).await;

            // A sandbox has no origin to load a worker from.
            let is_told =
                |route: &str| !is_in(UNREPORTED, route) && (route != "worker" || !frame.contains("sandbox"));
            let mut untold: Vec<_> = batch.iter().filter(|(route, _)| is_told(route)).collect();
            let mut outcome = tab.agent.call(Click::new("button")).await;
            eventually(&format!("{} was stopped in {frame}", batch[0].0), async || {
                let told = outcome.as_ref().map_or_else(ToString::to_string, |page| page.blocked.concat());
                untold.retain(|(_, to)| !told.contains(&to.host()));
                outcome = tab.agent.call(Wait::new(Duration::from_millis(200))).await;
                untold.is_empty()
            })
            .await;
            assert_eq!(tab.look().await.url, url);
        }
        tab.ok(Wait::new(Duration::from_secs(1))).await;
    }
    let arrived: Vec<_> = routes.iter().filter(|(_, to)| to.was_reached()).map(|(route, _)| route).collect();
    assert!(arrived.is_empty(), "{arrived:?}");
}

#[tokio::test]
async fn other_hosts_and_schemes_are_refused_to_the_agent_and_to_a_link() {
    let (tab, forbidden) = (Tab::new().await, Forbidden::new());
    let remote = format!("http://{}/", forbidden.host());
    let own = tab.publish("secret.html", "Secret");
    let file = format!("file://{}", tab.folder.join("secret.html").display());
    let others = [&remote, &tab.site.url(&format!("redirect?to={remote}")), &file, "data:text/html,Secret"];
    for url in others.into_iter().chain([&*format!("view-source:{own}")]) {
        assert_eq!(tab.refused(OpenPage::new(url)).await.code(), Code::UrlRefused, "{url}");
        let page = tab.show(&format!("<a href='{url}'>Go</a>")).await;
        assert_eq!(tab.refused(Click::new(ref_of(&page, "Go"))).await.code(), Code::UrlRefused, "{url}");
        assert!(!tree(&*tab.look().await).contains("Secret"), "{url}");
    }
    assert_eq!(tab.refused(OpenPage::new("javascript:1")).await.code(), Code::UrlRefused);
    assert!(!forbidden.was_reached());
}

#[tokio::test]
async fn a_reserved_port_is_closed_to_the_agent_and_the_page_whenever_it_was_reserved() {
    for before_the_browser in [true, false] {
        let tab = Tab::new().await;
        let desk = Site::serve(tab.folder.path()).await;
        if !before_the_browser {
            tab.show("Started").await;
        }
        let _reserved = tab.host.reserve_port(desk.port);
        let url = desk.url("after/0");
        assert_eq!(tab.refused(OpenPage::new(&url)).await.code(), Code::UrlRefused);
        let script = format!("fetch('{url}', {{mode: 'no-cors'}}).then(() => 'reached', () => 'failed')");
        let body = format!("<a href={url}>Go</a><script>{script}.then(how => document.title = how)</script>");
        let page = tab.show(&body).await;
        assert_eq!((&*page.title, &page.blocked), ("failed", &vec![url]));
        assert_eq!(tab.refused(Click::new(ref_of(&page, "Go"))).await.code(), Code::UrlRefused);
    }
}

#[tokio::test]
async fn nothing_is_uploaded_or_downloaded() {
    let tab = Tab::new().await;
    tab.folder.write("report.bin", [0, 1, 2]);
    let body = "<input type=file id=file aria-label=Attach onchange=\"document.title='uploaded'\">
        <button onclick=file.click()>Browse</button><a href=report.bin>Report</a> <a href=page.html download>Save</a>";
    let page = tab.show(body).await;
    let path = tab.folder.join("report.bin").display().to_string();
    assert_eq!(tab.refused(TypeText::new(ref_of(&page, "Attach"), path)).await.code(), Code::Unsupported);
    for control in ["Attach", "Browse", "Report", "Save"] {
        let page = tab.look().await;
        assert_eq!(page.title, "page.html");
        assert_eq!(
            tab.refused(Click::new(ref_of(&page, control))).await.code(),
            Code::Unsupported,
            "{control}"
        );
    }
    assert_eq!(tab.refused(OpenPage::new(tab.site.url("report.bin"))).await.code(), Code::Unsupported);
}
