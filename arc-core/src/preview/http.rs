//! One GET on a connection to loopback, with TLS or without.

use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Empty};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1;
use hyper::header::{ACCEPT, CONNECTION, HOST, USER_AGENT};
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{self, ClientConfig, DigitallySignedStruct, SignatureScheme};
use url::{Position, Url};

/// A body is read and thrown away up to these bounds, since servers log a client that hangs up.
const MAX_BODY_BYTES: usize = 4 << 20;
const HANG_UP_AFTER: Duration = Duration::from_secs(1);
/// A plain server takes a TLS greeting for the start of a request, and waits for the rest.
const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(2);

/// The head of the answer, or `None` if the server does not speak the URL's scheme. The body is read
/// in the background.
pub(super) async fn get(stream: TcpStream, url: &Url) -> Option<Response<()>> {
    if url.scheme() == "http" {
        return exchange(stream, url, |stream| stream).await;
    }
    let builder = ClientConfig::builder_with_provider(Arc::new(provider()));
    let builder = builder.with_safe_default_protocol_versions().ok()?.dangerous();
    let config = builder.with_custom_certificate_verifier(Arc::new(AnyCertificate)).with_no_client_auth();
    // Some servers choose their certificate by name, and have none for a client that gives none.
    let name = ServerName::try_from("localhost").ok()?;
    let handshake = TlsConnector::from(Arc::new(config)).connect(name, stream);
    let stream = timeout(HANDSHAKE_DEADLINE, handshake).await.ok()?.ok()?;
    exchange(stream, url, |stream| stream.into_inner().0).await
}

/// ring compiles in a fraction of the time that rustls's usual provider takes.
#[allow(deprecated, reason = "it lacks post-quantum key exchange, and a probe has no secret to protect")]
fn provider() -> CryptoProvider {
    ring::default_provider()
}

async fn exchange<S>(stream: S, url: &Url, socket: fn(S) -> TcpStream) -> Option<Response<()>>
where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    let request = Request::get(&url[Position::BeforePath..Position::AfterQuery])
        .header(HOST, &url[Position::BeforeHost..Position::AfterPort])
        .header(USER_AGENT, "arc-health")
        .header(ACCEPT, "*/*")
        .header(CONNECTION, "close")
        .body(Empty::<Bytes>::new())
        .ok()?;
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await.ok()?;
    // It ends by itself when the request, or the body of the response, is dropped.
    tokio::spawn(async move {
        let stream = connection.without_shutdown().await.ok()?.io.into_inner();
        timeout(HANG_UP_AFTER, hang_up(socket(stream))).await.ok()?
    });
    let (head, body) = sender.send_request(request).await.ok()?.into_parts();
    tokio::spawn(timeout(HANG_UP_AFTER, discard(body)));
    Some(Response::from_parts(head, ()))
}

async fn discard(mut body: Incoming) {
    let mut bytes = 0;
    while bytes < MAX_BODY_BYTES
        && let Some(Ok(frame)) = body.frame().await
    {
        bytes += frame.data_ref().map_or(0, Bytes::len);
    }
}

/// Answers the server's close with a reset. An orderly close would leave its port in TIME_WAIT, and a
/// server that does not set SO_REUSEADDR could not be restarted for a minute.
async fn hang_up(mut stream: TcpStream) -> Option<()> {
    // Before it closes, a TLS server says so in a few bytes.
    const FAREWELL_BYTES: u64 = 1024;
    let read = (&mut stream).take(FAREWELL_BYTES).read_to_end(&mut Vec::new()).await.ok()?;
    ((read as u64) < FAREWELL_BYTES).then(|| stream.set_zero_linger().ok())?
}

/// A development server signs its own certificate, and the probe sends nothing secret. Whether the
/// answer is the server's own is told by who holds the socket.
#[derive(Debug)]
struct AnyCertificate;

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}
