"""Addresses, where a token lives and where it may go, and CA files."""

import ipaddress
import ssl
import sys
import traceback
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.sources.api import client as api_client
from tarinoi_debugger.sources.api import sync
from tarinoi_debugger.sources.api.address import clean_address, is_address
from tarinoi_debugger.sources.api.certificates import ca_file, set_ca_file
from tarinoi_debugger.sources.api.errors import NoToken, TokenNeeded
from tarinoi_debugger.sources.api.tokens import forget_token, get_token, set_token
from tests.api_server import PATH, TOKEN, ApiServer, reply
from tests.builders import complete, npc, start

DOCUMENTS = complete(start("s", "a"), npc("a", "flow:end"))
ADDRESS = f"https://tarinoi.invalid{PATH}"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(api_client, "sleep", lambda _: None)
    with ApiServer(DOCUMENTS) as server:
        yield server
    forget_token(server.address)


def our_bytes(home):
    return b"".join(path.name.encode() + path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "pasted",
    [
        f"  {ADDRESS} \r\n",
        f"{ADDRESS}/",
        f"{ADDRESS}?cursor=120#top",
        f'"{ADDRESS}"',
        f"HTTPS://Tarinoi.INVALID:443{PATH}",
        f"https://me:{TOKEN}@tarinoi.invalid{PATH}?token={TOKEN}",
        ADDRESS.removesuffix("documents"),
        ADDRESS.removesuffix("/documents"),
        ADDRESS.replace("documents", "Documents"),
        ADDRESS.removeprefix("https://"),
        ADDRESS.removeprefix("https://").removesuffix("/documents"),
    ],
)
def test_an_address_as_it_is_pasted(pasted):
    assert is_address(pasted)
    assert clean_address(pasted) == ADDRESS


@pytest.mark.parametrize(
    ("pasted", "message"),
    [
        (f"https://{TOKEN}@tarinoi.invalid/studio/ferry?token={TOKEN}", "not a project's documents address"),
        (f"https://me:{TOKEN}{PATH}", "cannot be read"),
        (f"https://[{TOKEN}{PATH}", "cannot be read"),
        (f"https://a..b{PATH}", "cannot be read"),
        ("https://", "cannot be read"),
        (TOKEN, "begins with https://"),
        (f"http://{TOKEN}@tarinoi.invalid{PATH}", "plain HTTP"),
        (f"http://localhost.invalid{PATH}", "plain HTTP"),
        (f"http://127.0.0.1@tarinoi.invalid{PATH}", "plain HTTP"),
    ],
)
def test_an_unusable_address_is_refused_before_any_connection(monkeypatch, pasted, message):
    monkeypatch.setattr(api_client, "Client", lambda *_: pytest.fail("it connected"))
    with pytest.raises(InputError, match=message) as refusal:
        sync.sync(pasted, token=TOKEN)
    assert TOKEN not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000"])
def test_plain_http_is_for_loopback(host):
    assert clean_address(f"http://{host}{PATH}") == f"http://{host}{PATH}"


def test_the_keyring_comes_before_the_environment(server, memory_keyring, monkeypatch):
    monkeypatch.setenv("TARINOI_API_TOKEN", " from-the-environment\n")
    assert set_token(server.address + "/", f" Bearer {TOKEN}\n")
    assert memory_keyring.passwords == {("tarinoi-debugger", server.address): TOKEN}
    assert sync.sync(server.address).documents
    assert get_token(ADDRESS) == "from-the-environment"
    forget_token(server.address)
    assert get_token(server.address) == "from-the-environment"


def test_with_no_keyring_the_token_is_in_memory_only(server, private_home):
    with pytest.raises(NoToken, match="TARINOI_API_TOKEN"):
        open_project(server.address)
    assert server.requests == []
    assert not set_token(server.address, TOKEN)
    assert open_project(server.address).story().card("a")
    assert TOKEN.encode() not in our_bytes(private_home)
    forget_token(server.address)
    assert "no token" in open_project(server.address).story().problems[0].message


@pytest.mark.parametrize("token", [f"{TOKEN}\nmore", f"{TOKEN}é"])
def test_a_token_that_fits_no_header_is_refused(server, token):
    with pytest.raises(TokenNeeded, match="Copy it") as refusal:
        sync.sync(server.address, token=token)
    assert TOKEN not in str(refusal.value)


@pytest.mark.parametrize(
    "echo",
    [
        reply(401, {"WWW-Authenticate": TOKEN}, TOKEN.encode()),
        reply(500, {"Retry-After": TOKEN}, TOKEN.encode()),
        reply(200, body=f"<p>{TOKEN}</p>".encode()),
        reply(200, body=b'{"data_version": "3.0.0-%s"}\n' % TOKEN.encode()),
        reply(200, body=b'{"cursor": "%s"}\n' % TOKEN.encode()),
        reply(200, {"Content-Encoding": "gzip"}, TOKEN.encode()),
        reply(302, {"Location": f"https://127.0.0.1:{TOKEN}/"}),
        lambda request: request.wfile.write(TOKEN.encode() + b"\r\n\r\n"),
    ],
)
def test_a_token_that_the_server_repeats_is_not_shown_or_stored(server, private_home, echo):
    server.script += [echo] * 5
    with pytest.raises(InputError) as refusal:
        sync.sync(f"{server.address}?token={TOKEN}", token=TOKEN)
    assert TOKEN not in "".join(traceback.format_exception(refusal.value))
    assert TOKEN.encode() not in our_bytes(private_home)


def test_a_token_inside_a_document_is_not_stored(server, private_home):
    server.put(npc("a", text=f"It is {TOKEN}."))
    sync.sync(server.address, token=TOKEN)
    assert sync.open_address(server.address, sync_first=False).project.story().card("a").text == "It is (token)."
    assert TOKEN.encode() not in our_bytes(private_home)


def test_a_redirect_is_followed_only_within_the_origin(server):
    with ApiServer(DOCUMENTS) as other:
        server.script.append(reply(307, {"Location": f"{other.address}?token={TOKEN}"}))
        with pytest.raises(InputError, match=f"redirects to {other.origin}, and"):
            sync.sync(server.address, token=TOKEN)
    assert other.requests == []
    server.script.append(reply(307, {"Location": f"{PATH}?cursor=0"}))
    assert sync.sync(server.address, token=TOKEN).documents == len(DOCUMENTS)


def test_loopback_never_goes_through_a_proxy(server, monkeypatch):
    with ApiServer() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, proxy.origin)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert sync.sync(server.address, token=TOKEN).documents
    assert proxy.requests == []


@pytest.fixture
def secure(tmp_path, monkeypatch):
    """A server whose certificate, in ca.pem, nobody has heard of."""
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Test studio")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    (tmp_path / "ca.pem").write_bytes(certificate.public_bytes(pem))
    (tmp_path / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    with ApiServer(DOCUMENTS, tls=tls) as server:
        yield server


@pytest.mark.parametrize(
    "save", [str.encode, ssl.PEM_cert_to_DER_cert, lambda pem: f"\ufeff# Café\n{pem}".replace("\n", "\r\n").encode()]
)
def test_a_custom_ca_file(secure, tmp_path, save):
    file = tmp_path / "studio.cer"
    file.write_bytes(save((tmp_path / "ca.pem").read_text("utf-8")))
    set_ca_file(secure.address, file)
    assert ca_file(secure.address) == file
    assert sync.sync(secure.address, token=TOKEN).documents
    set_ca_file(secure.address, None)
    secure.requests.clear()
    with pytest.raises(InputError, match="certificate is not trusted"):
        sync.sync(secure.address, token=TOKEN)
    assert secure.requests == []


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, a test cannot add to the system's store.")
def test_the_systems_authorities_are_trusted(secure, tmp_path, monkeypatch):
    monkeypatch.setattr(ssl.SSLContext, "set_default_verify_paths", lambda tls: tls.load_verify_locations(system))
    system = tmp_path / "ca.pem"
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: SimpleNamespace(cafile=system))
    assert sync.sync(secure.address.removeprefix("https://"), token=TOKEN).documents


def test_the_authorities_that_the_environment_names_are_trusted(secure, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert sync.sync(secure.address, token=TOKEN).documents


def test_a_folder_named_like_an_address_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.game/api/v1/studio/ferry").mkdir(parents=True)
    assert not is_address("old.game/api/v1/studio/ferry")


def test_a_redirect_to_plain_http_is_refused(secure, tmp_path):
    set_ca_file(secure.address, tmp_path / "ca.pem")
    secure.script.append(reply(301, {"Location": secure.address.replace("https", "http")}))
    with pytest.raises(InputError, match="never sent on"):
        sync.sync(secure.address, token=TOKEN)


@pytest.mark.parametrize("content", [b"", b"words", b"-----BEGIN CERTIFICATE-----\nbroken", None])
def test_a_file_that_is_no_certificate_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "ca.pem").write_bytes(content)
    with pytest.raises(InputError, match=r"ca\.pem: (it holds no CA certificate|cannot read it)"):
        set_ca_file(ADDRESS, tmp_path / "ca.pem")
    assert ca_file(ADDRESS) is None
