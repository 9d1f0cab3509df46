use crate::text;

pub(super) const MAX_REDIRECTS: usize = 5;

/// What a health probe found, in place of the answer that it wanted.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum HealthProblem {
    /// Nothing listens on the port.
    Closed,
    /// The request got no answer in time.
    NoAnswer,
    /// What listens speaks HTTP/1.1 neither with TLS nor without.
    NotHttp,
    /// The answer had this status.
    Status(u16),
    /// The answer, with this status, leads to another host or port.
    #[non_exhaustive]
    RedirectsAway {
        /// Such as 302.
        status: u16,
        /// The `Location` header.
        location: String,
    },
    /// The redirects did not end.
    TooManyRedirects,
    /// The answer came from another process, which has taken the port over.
    PortTakenOver,
}

impl HealthProblem {
    pub(super) fn describe(&self, port: u16, path: &str) -> String {
        let path = text::inline(path, 80);
        match self {
            Self::Closed => format!("nothing listens on port {port}"),
            Self::NoAnswer => format!("GET {path} got no answer"),
            Self::NotHttp => format!("port {port} accepts connections, but does not answer in HTTP or HTTPS"),
            Self::Status(status) => format!("GET {path} answered {status}"),
            Self::RedirectsAway { location, .. } => {
                format!("GET {path} redirects to another origin, {}", text::inline(location, 80))
            }
            Self::TooManyRedirects => format!("GET {path} redirects more than {MAX_REDIRECTS} times"),
            Self::PortTakenOver => format!("another process has taken port {port}"),
        }
    }
}
