//! The proxy between clients and servers on loopback.

use std::sync::Arc;

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};
use wilco_model::Destination;

use super::{Addresses, Proxy, Upstream, dial::objection};

async fn head_of(stream: &mut BufReader<TcpStream>) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).await.unwrap() > 0 {}
    head
}

/// Answers each request with its own head. After a CONNECT, it answers the request inside with both.
async fn mirror() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let mut stream = BufReader::new(stream);
            let mut head = head_of(&mut stream).await;
            if head.starts_with("CONNECT") {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
                head += &head_of(&mut stream).await;
            }
            let answer =
                format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{head}", head.len());
            stream.write_all(answer.as_bytes()).await.unwrap();
        }
    });
    port
}

async fn proxy(admitted: String, closed_ports: Vec<u16>, upstream: Option<String>) -> u16 {
    let admit = move |to: Destination| {
        let answer = if to.is_admitted_by(&admitted) { Ok(Addresses::Any) } else { Err("the user said no".into()) };
        Box::pin(async { answer }) as _
    };
    let upstream = Upstream::from_variables(|name| upstream.clone().filter(|_| name == "all_proxy"));
    let proxy = Proxy { admit: Box::new(admit), forwarded_ports: Vec::new(), closed_ports, upstream };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(Arc::new(proxy).serve(listener, None));
    port
}

async fn send(proxy: u16, start: &str) -> String {
    let mut stream = BufReader::new(TcpStream::connect(("127.0.0.1", proxy)).await.unwrap());
    let close = if start.starts_with("CONNECT") { "" } else { "Connection: close\r\n" };
    let request = format!("{start} HTTP/1.1\r\nHost: other.test\r\nProxy-Authorization: x\r\n{close}\r\n");
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut answer = head_of(&mut stream).await;
    if answer.starts_with("HTTP/1.1 200") {
        if close.is_empty() {
            stream.write_all(b"GET /inside HTTP/1.1\r\n\r\n").await.unwrap();
        }
        stream.read_to_string(&mut answer).await.unwrap();
    }
    answer.to_lowercase()
}

#[tokio::test]
async fn only_an_admitted_host_and_port_is_reached() {
    let (server, other) = (mirror().await, mirror().await);
    let port = proxy(format!("localhost:{server}"), Vec::new(), None).await;
    let seen = send(port, &format!("GET http://localhost:{server}/a?b")).await;
    assert!(seen.contains("get /a?b http") && seen.contains(&format!("host: localhost:{server}")), "{seen}");
    assert!(!seen.contains("other.test") && !seen.contains("proxy-authorization"), "{seen}");
    assert!(send(port, &format!("CONNECT 127.0.0.1:{server}")).await.contains("get /inside"));
    for start in [format!("GET http://localhost:{other}/"), format!("CONNECT localhost:{other}")] {
        assert!(
            send(port, &start)
                .await
                .starts_with(&format!("http/1.1 403 localhost:{other} was refused: the user said no"))
        );
    }
    for start in ["GET /", "CONNECT localhost", "GET ftp://localhost/"] {
        assert!(send(port, start).await.starts_with("http/1.1 400"), "{start}");
    }
}

#[tokio::test]
async fn wilcos_own_port_is_refused_although_it_is_admitted() {
    let server = mirror().await;
    let port = proxy(format!("localhost:{server}"), vec![server], None).await;
    for host in ["localhost", "127.0.0.1", "2130706433", "0.0.0.0", "[::ffff:7f00:1]"] {
        assert!(send(port, &format!("CONNECT {host}:{server}")).await.contains("wilco's own"), "{host}");
    }
}

#[tokio::test]
async fn it_goes_on_through_the_users_own_proxy() {
    let theirs = format!("http://ada:secret@127.0.0.1:{}", mirror().await);
    // An address that is kept for documentation, so that no name is looked up.
    let port = proxy("192.0.2.1".into(), Vec::new(), Some(theirs)).await;
    for (start, relayed) in
        [("CONNECT 192.0.2.1:443", "connect 192.0.2.1:443"), ("GET http://192.0.2.1/a", "get http://192.0.2.1/a")]
    {
        let seen = send(port, start).await;
        assert!(seen.contains(relayed) && seen.contains("proxy-authorization: basic ywrhonnly3jlda=="), "{seen}");
    }
}

#[test]
fn a_public_name_leads_to_a_private_address_only_if_the_settings_name_it() {
    let objects = |name: &str, address: &str, allowed| {
        let addresses = ["192.0.2.1:443".parse().unwrap(), format!("{address}:443").parse().unwrap()];
        objection(&Destination::new(name, 443).unwrap(), &addresses, allowed, &[]).is_some()
    };
    let private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 [::1] [fd00::1] [fe80::1] \
        [::ffff:10.0.0.1] [64:ff9b::a00:1]";
    for address in private.split_whitespace() {
        assert!(objects("example.org", address, Addresses::Public), "{address}");
        assert!(!objects("example.org", address, Addresses::Any) && !objects("nas.local", address, Addresses::Public));
    }
    assert!(!objects("example.org", "[2001:db8::1]", Addresses::Public));
}
