"""Reads a mail, saved as EML or by Outlook as MSG. Attachments are named, and not read."""

import datetime
import email
import email.policy
import io
import struct
from collections.abc import Iterable, Mapping

import olefile

from sayso.core.base.language import byte_size
from sayso.core.documents.html import html_lines
from sayso.core.documents.sheets import decode_text
from sayso.core.documents.text_document import TextDocument

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_TIME_SENT = 0x0039_0040


def read_eml(data: bytes) -> TextDocument:
    mail = email.message_from_bytes(data, policy=email.policy.default)
    # Mail programs state GB2312 or GBK for text that only GB18030, which includes both, can decode.
    body, lines = mail.get_body(("html", "plain")), list[str]()
    if body is not None:
        if body.get_content_charset() in ("gb2312", "gbk"):
            body.set_param("charset", "gb18030")
        text = body.get_content()
        lines = html_lines(text) if body.get_content_subtype() == "html" else text.splitlines()
    files = [
        (part.get_filename(), part.get_payload(decode=True)) for part in mail.walk() if part.get_filename()
    ]
    forwarded = [part for part in mail.walk() if part.get_content_type() == "message/rfc822"]
    for part in forwarded[:1]:  # Reading it also reads any that it forwards in turn.
        lines += ["[Forwarded mail]", *read_eml(part.get_content().as_bytes()).lines]
    return _mail({name: mail[name] for name in _HEADERS}, lines, files)


def read_msg(data: bytes) -> TextDocument:
    """Each property of the mail is a stream, named after its number and its type."""
    with olefile.OleFileIO(io.BytesIO(data)) as file:

        def stream(name: str) -> bytes:
            return bytes(file.openstream(name).read()) if file.exists(name) else b""

        def text(number: str, folder: str = "") -> str:
            name = f"{folder}__substg1.0_{number}"
            if wide := stream(f"{name}001F"):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            return decode_text(stream(f"{name}001E").rstrip(b"\0"))

        if not (properties := stream("__properties_version1.0")):
            raise ValueError("not a mail")
        # A mail that was received has the headers that it came with. One that was sent has only the rest.
        stated = email.message_from_string(text("007D"), policy=email.policy.default)
        known = {"From": text("0C1A"), "To": text("0E04"), "Cc": text("0E03"), "Subject": text("0037")}
        headers = {name: stated[name] or known.get(name) for name in _HEADERS}
        headers["Date"] = headers["Date"] or _time_sent(properties)
        html = stream("__substg1.0_10130102") or text("1013")
        lines = html_lines(html) if html else text("1000").splitlines() or ["[Its text is not read.]"]
        folders = sorted({f"{path[0]}/" for path in file.listdir() if path[0].startswith("__attach")})
        files = [
            (text("3707", f) or text("3001", f), stream(f"{f}__substg1.0_37010102") or None) for f in folders
        ]
    return _mail(headers, lines, files)


def _time_sent(properties: bytes) -> str:
    for tag, _, ticks in struct.iter_unpack("<IIQ", properties[32 : len(properties) // 16 * 16]):
        if tag == _TIME_SENT:
            sent = datetime.datetime(1601, 1, 1) + datetime.timedelta(microseconds=ticks // 10)
            return f"{sent:%Y-%m-%d %H:%M} UTC"
    return ""


def _mail(
    headers: Mapping[str, object], body: Iterable[str], attachments: Iterable[tuple[str | None, object]]
) -> TextDocument:
    lines = [f"{name}: {' '.join(str(value).split())}" for name, value in headers.items() if value]
    lines += ["", *body]
    for name, data in attachments:
        size = f" ({byte_size(len(data))})" if isinstance(data, bytes) else ""
        lines.append(f"[Attachment, not read: {name or 'another mail'}{size}]")
    return TextDocument("A mail", lines)
