"""A web server and a DNS server on loopback, and a fence that keeps these tests from reaching anything else."""

import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
import pytest
import trustme

LOOPBACK = "127.0.0.1"


@pytest.fixture(autouse=True)
def ports(monkeypatch):
    """The ports of this test's own servers. Whatever the code under test does, it reaches nothing else."""
    ports, strays = set(), []

    def fence(name):
        real = getattr(socket.socket, name)

        def fenced(self, *arguments):
            host, port = arguments[-1][:2]
            if host != LOOPBACK or not {port, self.getsockname()[1]} & ports:
                strays.append((host, port))
                raise PermissionError("outside the test's own servers")
            return real(self, *arguments)

        monkeypatch.setattr(socket.socket, name, fenced)

    def no_system_resolver(host, *_, **__):
        strays.append(host)
        raise socket.gaierror("the system's resolver is off in tests")

    for name in ("connect", "connect_ex", "sendto"):
        fence(name)
    monkeypatch.setattr(socket, "getaddrinfo", no_system_resolver)
    yield ports
    assert strays == []


@contextmanager
def serving(server, ports):
    server.port = server.server_address[1]
    ports.add(server.port)
    thread = threading.Thread(target=server.serve_forever, args=(0.005,))
    thread.start()
    with server:
        yield server
        server.shutdown()
    thread.join()


class Site(ThreadingHTTPServer):
    """`pages` maps a path to (status, headers, body), or to a function that writes the whole answer."""

    def __init__(self):
        super().__init__((LOOPBACK, 0), Visit)
        self.pages, self.visits = {}, []

    def server_bind(self):
        socketserver.TCPServer.server_bind(self)  # HTTPServer's own looks the machine's name up

    def show(self, body, content_type="text/html; charset=utf-8", path="/contact", status=200, **headers):
        headers = {"Content-Type": content_type} | {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = (status, headers, body.encode() if isinstance(body, str) else body)

    def redirect(self, path, target):
        self.pages[path] = (302, {"Location": target}, b"")

    def url(self, host, path="/contact", scheme="http"):
        return f"{scheme}://{host}:{self.port}{path}"


class Visit(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append((self.headers["Host"].rpartition(":")[0], self.path))
        page = self.server.pages.get(urlsplit(self.path).path, (404, {}, b""))
        with suppress(ConnectionError):
            page(self) if callable(page) else self.answer(*page)

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Quiet."""


class Zone(socketserver.UDPServer):
    """Every name is at loopback and takes mail, unless `records[name, type]` holds other data, an rcode, or None."""

    def __init__(self):
        super().__init__((LOOPBACK, 0), Question)
        self.records, self.asked = {}, []


class Question(socketserver.BaseRequestHandler):
    def handle(self):
        wire, channel = self.request
        query = dns.message.from_wire(wire)
        name, kind = query.question[0].name, dns.rdatatype.to_text(query.question[0].rdtype)
        self.server.asked.append(key := (name.to_text(omit_final_dot=True), kind))
        data = self.server.records.get(key, {"A": [LOOPBACK], "MX": [f"10 mail.{name}"]}.get(kind, []))
        if data is None:
            return
        response = dns.message.make_response(query)
        if isinstance(data, str):
            response.set_rcode(dns.rcode.from_text(data))
        elif data:
            response.answer.append(dns.rrset.from_text_list(name, 0, "IN", kind, data))
        channel.sendto(response.to_wire(), self.client_address)


@pytest.fixture
def site(ports):
    with serving(Site(), ports) as server:
        yield server


@pytest.fixture
def zone(ports):
    with serving(Zone(), ports) as server:
        yield server


@pytest.fixture
def tls_site(ports, tmp_path, monkeypatch):
    """Has a trusted certificate for acme.internal alone."""
    authority, server, context = trustme.CA(), Site(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("acme.internal").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with serving(server, ports):
        yield server
