//! An HTTP server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

pub(super) struct Server {
    /// `http://127.0.0.1:PORT`
    pub(super) url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub(super) struct Request {
    pub(super) path: String,
    pub(super) authorization: Option<String>,
}

impl Server {
    /// A server that sends what `answer` makes of each request, until the tests end.
    pub(super) fn start(answer: impl Fn(&Request) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = Arc::clone(&server.requests);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let mut headers = head.iter().filter_map(|line| line.split_once(": "));
                let header = headers.find(|(name, _)| name.eq_ignore_ascii_case("authorization"));
                let request = Request {
                    path: head[0].split(' ').nth(1).unwrap().to_owned(),
                    authorization: header.map(|(_, value)| value.to_owned()),
                };
                requests.lock().unwrap().push(request.clone());
                stream.write_all(&answer(&request)).ok();
            }
        });
        server
    }

    pub(super) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

pub(super) fn response(status: u16, header: Option<&str>, body: impl AsRef<[u8]>) -> Vec<u8> {
    let (body, header) = (body.as_ref(), header.unwrap_or("Server: test"));
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} -\r\n{header}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
    );
    [head.as_bytes(), body].concat()
}
