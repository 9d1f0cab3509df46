//! Chromium's command line, which is also its network boundary.

use super::proxy::Proxy;
use crate::platform;

/// Parts of the full browser's own interface, which take a third of its time to start.
const DISABLED_FEATURES: &str = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,\
                                 MediaRouter,OptimizationHints,Translate,HttpsUpgrades,AutofillServerCommunication";

const FLAGS: &[&str] = &[
    "--headless",
    // A port would let any local program, and perhaps a page, operate the browser.
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--hide-scrollbars",
    // A desktop has a mouse. Without this, hover styles never apply and libraries serve their phone widgets.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "--mute-audio",
    "--disable-smooth-scrolling",
    "--disable-renderer-backgrounding",
    // The compositor goes on drawing its own last frame of an animation that a screenshot has set to a fixed time.
    "--disable-threaded-animation",
    // A page that comes back from that cache is not seen to load.
    "--disable-back-forward-cache",
    // Only loopback can be reached, where certificates are self-signed.
    "--ignore-certificate-errors",
];

/// Pages are kept from the `shunned` ports of loopback.
pub(super) fn all(proxy: &Proxy, shunned: impl Iterator<Item = u16>, sandbox: bool) -> Vec<String> {
    let mut flags: Vec<_> =
        FLAGS.iter().chain(platform::chromium::FLAGS).map(|&flag| flag.to_owned()).collect();
    let features = [&[DISABLED_FEATURES], platform::chromium::DISABLED_FEATURES].concat();
    flags.push(format!("--disable-features={}", features.join(",")));
    flags.extend(boundary(proxy, shunned));
    flags.extend((!sandbox).then(|| "--no-sandbox".to_owned()));
    flags
}

/// The flags that hold the browser to loopback, or to a seal. Everything else is sent to a proxy that refuses it,
/// no other name resolves, and WebRTC may not go round the proxy.
fn boundary(proxy: &Proxy, shunned: impl Iterator<Item = u16>) -> [String; 5] {
    let shunned: String = shunned.map(|port| format!("MAP *:{port} ~NOTFOUND, ")).collect();
    let (scheme, direct) = match proxy {
        Proxy::Refusing { .. } => ("http", ";127.0.0.1;localhost;[::1]"),
        Proxy::Sealed(_) => ("socks5", ""),
    };
    [
        format!("--proxy-server={scheme}://127.0.0.1:{}", proxy.port()),
        format!("--proxy-bypass-list=<-loopback>{direct}"),
        format!(
            "--host-resolver-rules={shunned}MAP 127.0.0.1 127.0.0.1, MAP localhost localhost, \
             MAP ::1 [::1], MAP * ~NOTFOUND"
        ),
        // The full browser obeys one of these, and the headless shell the other.
        "--webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
    ]
}
