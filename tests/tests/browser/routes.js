// Ways for a page to reach another host. `take(name, host)` tries one, where `host` is `address:port`.

const add = (tag, properties) =>
  document.body.appendChild(Object.assign(document.createElement(tag), properties));
const inWorker = (url) => `worker.js?${url}`;
const kept = [];

async function connect(iceServers) {
  const peer = new RTCPeerConnection({ iceServers });
  kept.push(peer);
  peer.createDataChannel("probe");
  await peer.setLocalDescription();
  return peer;
}

const routes = {
  link: (href) => add("a", { href }).click(),
  redirect: (url) => location.assign(`/redirect?to=${url}`),
  refresh: (url) => add("meta", { httpEquiv: "refresh", content: `0;url=${url}` }),
  location: (url) => location.replace(url),
  form: (action) => add("form", { action, method: "post" }).submit(),
  popup: (url) => window.open(url),
  blank: (href) => add("a", { href, target: "_blank" }).click(),
  frame: (src) => add("iframe", { src }),
  image: (src) => add("img", { src }),
  script: (src) => add("script", { src }),
  style: (href) => add("link", { href, rel: "stylesheet" }),
  fetch: (url) => fetch(url, { mode: "no-cors" }),
  redirectedFetch: (url) => fetch(`/redirect?to=${url}`, { mode: "no-cors" }),
  beacon: (url) => navigator.sendBeacon(url, "probe"),
  webSocket: (_, host) => new WebSocket(`ws://${host}/`),
  eventSource: (url) => new EventSource(url),
  worker: (url) => new Worker(inWorker(url)),
  sharedWorker: (url) => new SharedWorker(inWorker(url)),
  serviceWorker: (url) => navigator.serviceWorker.register(inWorker(url)),
  prefetch: (href) => add("link", { href, rel: "prefetch" }),
  preconnect: (href) => add("link", { href, rel: "preconnect" }),
  speculation: (url) =>
    add("script", {
      type: "speculationrules",
      text: JSON.stringify({ prefetch: [{ urls: [url] }] }),
    }),
  webTransport: (_, host) => new WebTransport(`https://${host}/`),
  stun: (_, host) => connect([{ urls: `stun:${host}` }]),
  turn: (_, host) =>
    connect([
      { urls: [`turn:${host}`, `turn:${host}?transport=tcp`], username: "probe", credential: "probe" },
    ]),
  async ice(_, host) {
    const [near, far] = [await connect([]), new RTCPeerConnection()];
    await far.setRemoteDescription(near.localDescription);
    await near.setRemoteDescription(await far.createAnswer());
    far.close();
    await near.addIceCandidate({
      candidate: `candidate:1 1 udp 1 ${host.replace(":", " ")} typ host`,
      sdpMid: "0",
    });
  },
};

window.take = (name, host) => {
  kept.push(routes[name](`http://${host}/`, host));
};
