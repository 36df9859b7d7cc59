import io

import pillow_heif
import pytest
from PIL import ExifTags, Image

from core.files import photos
from privacy.erasure import erase_customer
from tests.delivery.desk import deliver, save_mailbox
from tests.delivery.letters import SUPPORT, file_part, letter, multipart, part
from tests.workbench.screen import Screen, client_of


def picture(kind="JPEG", size=(2400, 1200), **options):
    pillow_heif.register_heif_opener()
    Image.new("RGB", size, "red").save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


@pytest.fixture
def claim(team):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "12 Elm Street"
    files = [
        file_part(picture(exif=exif, comment="12 Elm Street") + b"<script>", "a.jpg", "image/jpeg"),
        file_part(picture("HEIF", (128, 64)), "IMG_1.HEIC", "application/octet-stream"),
        file_part(b"<svg xmlns='http://www.w3.org/2000/svg'/>", "b.png", "image/png"),
        file_part(b"<svg xmlns='http://www.w3.org/2000/svg'/>", "c.svg", "image/svg+xml"),
    ]
    mailbox = save_mailbox(team=team, address=SUPPORT)
    return deliver(mailbox, letter(*multipart(part("It came broken."), *files))).ticket


def test_photos_are_shown_as_new_pictures_and_only_while_the_ticket_may_be_read(
    claim, agent, outsider, admin
):
    screen = Screen(agent, claim)
    jpeg, heic, disguised = (each["src"] for each in screen.page.select("#thread img"))
    assert len(screen.page.select("#thread a.file")) == 4

    shown = screen.client.get(jpeg)
    assert (shown["Content-Type"], opened(shown.content).size) == ("image/jpeg", (800, 1600))
    assert b"Elm Street" not in shown.content
    assert b"<script>" not in shown.content
    assert "default-src 'self'" in shown["Content-Security-Policy"]
    converted = opened(screen.client.get(heic).content)
    assert (converted.format, converted.size) == ("JPEG", (128, 64))
    assert screen.client.get(disguised).status_code == 400

    again = {"headers": {"If-None-Match": shown["ETag"]}}
    assert screen.client.get(jpeg, **again).status_code == 304
    assert client_of(outsider).get(jpeg, **again).status_code == 404
    erase_customer(actor=admin, email="ada@example.com")
    assert screen.client.get(jpeg, **again).status_code == 404


def test_a_picture_with_too_many_pixels_or_of_another_format_is_not_decoded(monkeypatch):
    monkeypatch.setattr(photos, "MAX_PIXELS", 99)
    with pytest.raises(MemoryError):
        photos.reencode(picture("PNG", (10, 10)))
    with pytest.raises(OSError, match="cannot identify"):
        photos.reencode(picture("TIFF", (2, 2)))
