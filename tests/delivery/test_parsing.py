import base64
import struct
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from compressed_rtf import compress
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.serialization import pkcs7
from hypothesis import given, settings
from hypothesis import strategies as st

from mail import mime, subjects
from mail.authentication import from_is_genuine
from mail.charsets import to_text
from mail.composing import compose
from mail.headers import Address
from mail.html import safe_html
from mail.mime import Unreadable
from mail.parsing import parse_mail
from tests.delivery.letters import SUPPORT, bounce, file_part, letter, multipart, part

SAMPLES = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*/*.eml"))]


def read(*args, **headers):
    return parse_mail(letter(*args, **headers), mailbox=SUPPORT)


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ("收件人是𠮷田，价格 €20", "gb18030", "gbk"),
        ("訂單收到了，盒子裏没有發票", "utf-8", "gb2312"),
        ("請送到深水埗，唔該晒，我哋等緊", "big5hkscs", "big5"),
        ("①番の商品を髙橋まで送ってください", "cp932", "shift_jis"),
        ("똠양꿍 주문을 취소해 주세요", "cp949", "ks_c_5601-1987"),
        ("It’s €20 – “too much”", "cp1252", "iso-8859-1"),
        ("Größe falsch, 20 €", "utf-8", "iso-8859-1"),
        ("Café crème", "utf-8", "us-ascii"),
        ("Bonjour, la théière est arrivée cassée. Merci de la remplacer.", "cp1252", "utf-8"),
        ("Bonjour, la théière est arrivée cassée. Merci de la remplacer.", "cp1252", None),
        ("请帮我查一下订单", "gbk", None),
        ("请帮我查一下订单", "gbk", "utf-8"),
        ("您好，我上個月買的水壺不會加熱，請問還可以送修嗎？", "big5", None),
        ("Где мой заказ?", "koi8-r", "koi8-r"),
        ("Where is my order? 订单", "utf-16", "utf-16"),
        ("订单 A1", "utf-7", "unicode-1-1-utf-7"),
        ("订单 A1", "hz", "hz-gb-2312"),
        ("退款", "utf-8", "gbk"),
        ("訂單還沒到", "utf-8", "big5"),
        ("注文が届きません", "utf-8", "shift_jis"),
        ("注文が届きません", "utf-8", "iso-2022-jp"),
        ("谢谢", "gbk", "gbk"),
        ("Name: Li\nMessage: 订单没收到", "gbk", "windows-1252"),
        ("请退款", "gbk", "ISO-8859-1"),
        ("我的訂單還沒有收到，請問什麼時候出貨？", "big5", "iso-8859-1"),
        ("DEVOLUÇÃO: größer, süß, créée, päivää ···· £20", "cp1252", "iso-8859-1"),
        ("Plain words", "ascii", "base64"),
    ],
)
def test_text_is_read_whatever_its_label_says(text, codec, label):
    content_type = f"text/plain; charset={label}" if label else "text/plain"
    assert read(text.encode(codec), content_type).text == text


@pytest.mark.parametrize("content_type", ["text/plain; charset=iso-2022-jp", "text/plain"])
def test_windows_characters_in_japanese_mail(content_type):
    assert read(b"\x1b$B-!|b66$G$9\x1b(B A1", content_type).text == "①髙橋です A1"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("退款申请".encode("gbk"), "退款申请"),
        ("退款申请".encode(), "退款申请"),
        ("=?gb2312?B?wrM=?=", "鲁"),
        ("=?utf-8?Q?Caf=C3?=\r\n =?UTF-8?Q?=A9_cr=C3=A8me?=", "Café crème"),
        ("Re: =?utf-8?B?6YCA5qy+?= now", "Re: 退款 now"),
        ("=?utf-8?B?6YCAeA?=", "退x"),
        ("=?utf-8?Q?one=0D=0ABcc:_x?=", "one Bcc: x"),
        ("=?no-such?Q?plain?=", "plain"),
        (None, ""),
    ],
)
def test_subjects(header, expected):
    assert read("x", "text/plain; charset=gbk", subject=header).subject == expected


@pytest.mark.parametrize(
    ("headers", "email", "name"),
    [
        ({"from_": "Bell, Ada <Ada@Example.com>"}, "ada@example.com", "Bell, Ada"),
        ({"from_": '"<boss@bank.test>" <ada@example.com>'}, "ada@example.com", "<boss@bank.test>"),
        ({"from_": "ada@example.com (Ada Bell)"}, "ada@example.com", "Ada Bell"),
        ({"from_": "=?utf-8?Q?Ada_=3Cada=40example.com=3E?="}, "ada@example.com", "Ada"),
        ({"from_": "boss@bank.test <ada@example.com>"}, "ada@example.com", ""),
        ({"from_": "=?utf-8?Q?<a@b.test>,?= <ada@example.com>"}, "ada@example.com", "<a@b.test>,"),
        ({"from_": 'Ada <"ada bell"@example.com>'}, '"ada bell"@example.com', "Ada"),
        ({"from_": "张伟 <张伟@例子.test>"}, "张伟@例子.test", "张伟"),
        ({"from_": "José@example.com"}, "josé@example.com", ""),
        ({"from_": "a..b.@docomo.test"}, '"a..b."@docomo.test', ""),
        ({"reply_to": "(" * 5000}, "ada@example.com", "Ada Bell"),
        ({"reply_to": "b@example.com, c@example.com"}, "b@example.com", ""),
        ({"reply_to": "undisclosed:;"}, "ada@example.com", "Ada Bell"),
        ({"reply_to": SUPPORT}, "ada@example.com", "Ada Bell"),
        ({"from_": None, "return_path": "<ada@example.com>"}, "ada@example.com", ""),
    ],
)
def test_the_customer_is_where_a_reply_goes(headers, email, name):
    assert read(**headers).customer == Address(email, name)


def test_a_mail_with_nobody_to_answer_is_unreadable():
    with pytest.raises(Unreadable, match="NO_SENDER"):
        read(from_="Ada")


OLD = "Your parcel left on Monday."
OUTLOOK = f"From: Shop <{SUPPORT}>\nSent: Tuesday 14:02\nTo: Ada\n\n"
HISTORIES = [
    f"On Tue, 8 Dec 2026 at 14:02, Shop <{SUPPORT}> wrote:\n> {OLD}",
    f"On Tue, Dec 8, 2026 at 2:02 PM Shop\nSupport <{SUPPORT}>\nwrote:\n\n> {OLD}\n>\n>> Older",
    f"> On 8 Dec 2026, at 14:02, Shop <{SUPPORT}> wrote:\n>\n> {OLD}",
    f"On Tuesday, 8 December 2026, 14:02:11 GMT, Shop <{SUPPORT}> wrote:\n\n {OLD}",
    f"Am 08.12.2026 um 14:02 schrieb Shop <{SUPPORT}>:\n> {OLD}",
    f"Le mar. 8 déc. 2026 à 14:02, Shop <{SUPPORT}> a\nécrit :\n> {OLD}",
    f"El mar, 8 dic 2026 a las 14:02, Shop (<{SUPPORT}>) escribió:\n> {OLD}",
    f"вт, 8 дек. 2026 г. в 14:02, Shop <{SUPPORT}>:\n> {OLD}",
    f"2026年12月8日(火) 14:02 Shop <{SUPPORT}>:\n> {OLD}",
    f"Shop <{SUPPORT}> 于2026年12月8日周二 14:02写道：\n\n> {OLD}",
    f"Shop <{SUPPORT}> 於 2026年12月8日 週二 下午2:02寫道：\n> {OLD}",
    f'在 2026-12-08 14:02:00，"Shop" <{SUPPORT}> 写道：\n{OLD}',
    f'At 2026-12-08 14:02:00, "Shop" <{SUPPORT}> wrote:\n>{OLD}',
    f"---- On Tue, 08 Dec 2026 14:02:00 +0000 Shop <{SUPPORT}> wrote ---\n{OLD}",
    f"-----Original Message-----\nFrom: Shop\nSent: Tuesday 14:02\nTo: Ada\n\n{OLD}",
    f"{'_' * 32}\nFrom: Shop\nSent: 08 December 2026 14:02\nTo: Ada\nSubject: My order\n\n{OLD}",
    f"*From:* Shop\n*Sent:* Tuesday 14:02\n*To:* Ada\n\n{OLD}",
    f"Von: Shop\nGesendet: Dienstag 14:02\nAn: Ada\nBetreff: My order\n\n{OLD}",
    f"De : Shop\nEnvoyé : mardi 14:02\nÀ : Ada\nObjet : My order\n\n{OLD}",
    f"寄件者: Shop\n寄件日期: 2026年12月8日 14:02\n收件者: Ada\n主旨: My order\n\n{OLD}",
    f"差出人: Shop\n送信日時: 2026年12月8日 14:02\n宛先: Ada\n\n{OLD}",
    f"发件人： Shop\n\n发送时间： 2026-12-08 14:02\n\n收件人： Ada\n\n{OLD}",
    f"---- 回复的原邮件 ----\n| 发件人 | Shop |\n| 日期 | 2026年12月08日 |\n{OLD}",
    f"{'-' * 66}\n发件人：Shop\n发送时间：12月8日 14:02\n主　题：My order\n\n{OLD}",
    f"------------------&nbsp;原始邮件&nbsp;------------------\n发件人:&nbsp;Shop\n{OLD}",
    f"De\xa0: Shop\nEnvoyé\xa0: mardi 14:02\nÀ\xa0: Ada\n\n{OLD}",
    f"---原始邮件---\n{OLD}",
    f"-------- Original message --------From: Shop <{SUPPORT}> Date: 08/12/2026 To: Ada {OLD}",
    f"Subject: RE: Other\nTo: ada@example.com\nFrom: {SUPPORT}\nDate: 8 Dec 2026\n\n{OLD}",
    f"> Date: Tue, 8 Dec 2026\n> From: {SUPPORT}\n> To: ada@example.com\n>\n> {OLD}",
    f"\u200eFrom: Shop\nSent: \u200e8\u200e \u200eMay \u200e14\u200e:\u200e02\nTo: Ada\n\n{OLD}",
    f"From: Ada <ada@example.com>\nSent: Tuesday 14:02\nTo: {SUPPORT}\n\n{OLD}",
    f"Shop <{SUPPORT}>\n于2026年12月8日周二 14:02写道：\n> {OLD}",
    f"Shop schrieb am 08.12.2026\num 14:02:\n> {OLD}",
    f"From: Shop\nSent: 08/12/2026\nTo: Ada\nSubject: RE: My order\n\n{OLD}",
    f"Shop <{SUPPORT}>\nwrote:\n> {OLD}",
    f"Shop Support\n<{SUPPORT}> wrote:\n> {OLD}",
    f"Shop <{SUPPORT}> schrieb am Di., 8. Dez. 2026,\n14:02:\n> {OLD}",
    f"Shop <{SUPPORT}> 于2026年12月8日周二\n14:02写道：\n> {OLD}",
    f"wt., 8 gru 2026 o 14:02 Shop <{SUPPORT}>\nnapisał(a):\n> {OLD}",
    f"tir. 8. des. 2026 kl. 14:02 skrev Shop <\n{SUPPORT}>:\n> {OLD}",
    f"2026年12月8日(火) 14:02 Shop <\n{SUPPORT}>:\n> {OLD}",
    f"Shop <{SUPPORT}> ezt írta (időpont: 2026. dec. 8., K,\n14:02):\n> {OLD}",
]


@pytest.mark.parametrize("history", HISTORIES)
def test_history_is_folded_away(history):
    mail = read(f"On 3 May it was still not here.\n\n{history}", subject="Re: My order")
    assert mail.text == "On 3 May it was still not here."
    assert OLD in mail.full_text


@pytest.mark.parametrize("history", HISTORIES)
def test_a_forward_keeps_everything(history):
    assert OLD in read(f"What is this?\n\n{history}", subject="转发：My order").text


@pytest.mark.parametrize(
    "markup",
    [
        f'<div>Not here.</div><div class="gmail_quote"><div>On Tue, 8 Dec 2026, Shop &lt;{SUPPORT}'
        f"&gt; wrote:<br></div><blockquote><p>{OLD}</p></blockquote></div>",
        '<p class=MsoNormal>Not here.<o:p></o:p></p><![if !x]><hr><div id="divRplyFwdMsg"><b>From:'
        f"</b> Shop<br><b>Sent:</b> Tuesday 14:02<br><b>To:</b> Ada</div><div>{OLD}</div>",
        '<div style="display:none">Preview</div><script>x()</script>Not&nbsp;here.<![broken'
        f'><blockquote type="cite">On 8 Dec 2026, Shop wrote:<br>{OLD}</blockquote>',
    ],
)
def test_history_is_folded_out_of_html(markup):
    assert read(markup, "text/html", subject="Re: My order").text == "Not here."


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Re: x", f"On Tue, 8 Dec 2026 at 14:02, Shop wrote:\n> {OLD}\n\nKEEP"),
        ("Re: x", "Hi\n> One?\nyes\n> Two?\nKEEP\n> Regards"),
        ("Re: x", "My answers are below in red.\n\nFrom: Shop\nSent: 14:02\nTo: Ada\n\nSize? KEEP"),
        (
            "Re: x",
            "See this.\n\n----- Forwarded message -----\nFrom: a\nDate: 14:02\nTo: c\nKEEP",
        ),
        (
            "Re: x",
            "Look.\n\nBegin forwarded message:\n\n> From: a\n> Date: 14:02\n> To: c\n>\n> KEEP",
        ),
        ("Re: x", "Hello.\nOn 3 May your colleague wrote:\nKEEP"),
        ("Re: x", "Please move it.\nFrom: 4 Alder Row\nTo: 9 Elm Way\nKEEP"),
        ("Re: x", "Please move it.\nFrom: 4 Alder Row\nTo: 9 Elm Way\nDate: 3 May\nKEEP"),
        ("Re: x", "> KEEP"),
        ("Re: x", "Not in the box\n> cable\n> KEEP\n\nAda"),
        ("Re: x", f"Missing:\n> KEEP\n\n{HISTORIES[0]}"),
        ("Re: x", f"{HISTORIES[0]}\n\nThese are missing:\n> KEEP"),
        ("Re: x", "See.\n\nOn 8 Jan 2027 at 14:02, Depot <depot@courier.test> wrote:\nKEEP"),
        ("Re: x", "See.\n\nOn 8 Jan 2027 at 14:02, Depot <depot@courier.test> wrote:\n> KEEP"),
        ("Re: x", "See.\n-----Original Message-----\nFrom: d@c.test\nSent: 1\nTo: A\nKEEP"),
        ("Re: x", "They sent this:\n\nFrom: Swift\nSent: 14:02\nTo: Ada\n\nLost.\n\nKEEP"),
        ("Re: x", "See.\n\nFrom: Swift\nSent: 14:02\nSubject: Lost parcel\n\nKEEP"),
        ("回复：x", "快递发来的\n发件人：a@kuaidi.test\n发送时间：14:02\n收件人：我\n\nKEEP"),
        ("Re: x", f"Date: KEEP\nFrom: {SUPPORT}\nDate: 14:02\nTo: Ada\n\n{OLD}"),
        ("Re: x", f"I put it all under each point.\n\n{OUTLOOK}Your size. KEEP."),
        ("Re: x", f"已在您的问题后面填好。\n\n{OUTLOOK}尺码：KEEP。"),
        ("Re: x", f"I have completed it.\n\n{OUTLOOK}Size: KEEP."),
        ("Re: x", f"Here.\n\n{OUTLOOK}Size?\nKEEP\n\nColour?\nGreen"),
        ("Re: x", "My bank said:\n\nOn 8 Jan 2027, at 14:02, Northbank wrote:\n> KEEP"),
        ("Re: x", f"Here you are.\n\n{OUTLOOK}Which size? KEEP\nThanks"),
        ("Returns", "Your site says:\n> KEEP"),
        ("Form", "New message\nFrom: Ada\nDate: 14:02\nSubject: help\n\nKEEP"),
    ],
)
def test_what_the_sender_meant_us_to_read_survives(subject, body):
    assert "KEEP" in read(body, subject=subject).text


def test_pointing_at_our_own_mail_does_not_keep_the_history():
    words = "In reply to your mail below: yes."
    assert read(f"{words}\n-----Original Message-----\n{OLD}", subject="Re: x").text == words


def test_our_history_is_still_folded_below_a_pasted_mail():
    pasted = "Look:\n\nFrom: depot@courier.test\nSent: 14:02\nTo: Ada\n\nLost.\n\nRefund me."
    mail = read(f"{pasted}\n\n{OUTLOOK}Was it late? Please tell\nus soon.", subject="Re: x")
    assert (mail.text, mail.folded) == (pasted, True)


@pytest.mark.parametrize(
    ("plain", "markup", "expected"),
    [
        (
            "外部邮件，请注意。",
            "<p>外部邮件，请注意。</p>表带断了",
            "外部邮件，请注意。\n\n表带断了",
        ),
        ("No text version.", "The strap broke.", "No text version.\n\nThe strap broke."),
        ("Outside mail. The strap broke.", "Outside mail.", "Outside mail. The strap broke."),
        (
            "The *strap* broke.",
            '<a href="https://a.test/b">The strap</a> broke.',
            "The *strap* broke.",
        ),
    ],
)
def test_words_that_only_one_alternative_has_are_shown(plain, markup, expected):
    parts = part(plain), part(markup, "text/html; charset=utf-8")
    assert read(*multipart(*parts, kind="alternative")).text == expected


@pytest.mark.parametrize(("name", "files"), [("text000001.txt", []), ("note.txt", ["note.txt"])])
def test_a_text_file_stands_in_for_a_missing_body(name, files):
    mail = read(*multipart(file_part(b"It is cracked", name, "text/plain")))
    assert (mail.text, [file.name for file in mail.files]) == ("It is cracked", files)


def test_signed_mail_is_unwrapped_within_limits(certificate):
    pem = certificate.cert_chain_pems[0].bytes()
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)

    def signed(inner, name="smime.p7m"):
        builder = pkcs7.PKCS7SignatureBuilder().set_data(inner)
        builder = builder.add_signer(x509.load_pem_x509_certificate(pem), key, hashes.SHA256())
        data = builder.sign(serialization.Encoding.DER, [pkcs7.PKCS7Options.Binary])
        return file_part(data, name, "application/x-pkcs7-mime")

    inner = signed(part(*multipart(part("请重开发票"), file_part(b"%PDF", "a.pdf"))))
    mail = read(*multipart(inner, signed(b"%PDF", "b.pdf.p7m")))
    assert (mail.text, [file.name for file in mail.files]) == ("请重开发票", ["a.pdf", "b.pdf.p7m"])
    with pytest.raises(Unreadable, match="TOO_COMPLEX"):
        read(*multipart(signed(signed(signed(inner)))))


def test_flowed_lines_are_joined():
    mail = read("请帮我 \r\n退款\r\nThanks", "text/plain; format=flowed; delsp=yes; charset=utf-8")
    assert mail.text == "请帮我退款\nThanks"


@pytest.mark.parametrize("plain", [" ", "Please view this mail in an HTML client."])
def test_html_stands_in_for_a_useless_plain_part(plain):
    html = part('<p>See <a href="https://pics.test/1">my photo</a></p>', "text/html")
    mail = read(*multipart(part(plain), html, kind="alternative"))
    assert mail.text == "See my photo <https://pics.test/1>"


def test_a_multipart_that_lost_its_boundary_keeps_its_text():
    assert read("Help me", "multipart/mixed; boundary=gone").text == "Help me"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("=?gb2312?B?t6LGsS5wZGY=?=", "发票.pdf"),
        ("发票.pdf".encode("gbk"), "发票.pdf"),
        ("发票.pdf".encode(), "发票.pdf"),
        ("../../etc/passwd", "passwd"),
        ("C:\\Users\\ada\\scan.pdf", "scan.pdf"),
        ("photo\u202egpj.exe", "photogpj.exe"),
        ("", "attachment-1.pdf"),
    ],
)
def test_attachment_names(name, expected):
    files = read(*multipart(part("Hi"), file_part(b"%PDF", name))).files
    assert [(file.name, file.content) for file in files] == [(expected, b"%PDF")]


def test_files_are_kept_from_every_branch_and_byte_for_byte():
    enclosed = "Subject: 发票\r\nX-Long: a\r\n\tb\r\n\r\nFrom here".encode("gbk")
    rich = multipart(part("<p>Hi</p>", "text/html"), part(b"GIF", "image/gif", content_id="<p1>"))
    mail = read(
        *multipart(
            part(*multipart(part("Hi"), part(*rich), kind="alternative")),
            part(enclosed, "message/rfc822"),
            file_part(b"log line", "log.txt", "text/plain"),
        )
    )
    assert mail.text == "Hi"
    assert [(file.name, file.content) for file in mail.files] == [
        ("attachment-1.gif", b"GIF"),
        ("attachment-2.eml", enclosed),
        ("log.txt", b"log line"),
    ]


def properties(*rows):
    # As Outlook starts: a flag, a time and a named property, none of which is wanted.
    others = struct.pack("<HHI HHQ HH16sII8sI", 11, 2, 1, 64, 57, 0, 3, 0x8001, b"", 1, 6, b"a", 7)
    return (struct.pack("<I", len(rows) + 3) + others) + b"".join(
        struct.pack("<HHII", kind, key, 1, len(value)) + value + bytes(-len(value) % 4)
        for kind, key, value in rows
    )


def winmail(*attributes):
    return b"\x78\x9f\x3e\x22\0\0" + b"".join(
        struct.pack("<BHHI", 1, key, 6, len(value)) + value + b"\0\0"
        for key, value in [(0x9007, struct.pack("<II", 936, 0)), *attributes]
    )


def read_winmail(data, *others):
    return read(*multipart(*others, file_part(data, "winmail.dat", "application/ms-tnef")))


RTF = (
    rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fswiss\fcharset0 Arial;}{\f1\fnil\fcharset134 SimSun;}}"
    rb"\pard\f1\'c7\'eb\'c8\'b7\'c8\'cf\f0\u20132?\u26399?\par}"
)
HTML_IN_RTF = (
    rb"{\rtf1\ansi\ansicpg936\fromhtml1{\*\htmltag64 <p>}\htmlrtf {\htmlrtf0 "
    rb"\'c7\'eb\'c8\'b7\'c8\'cf\'bd\'bb\'c6\'da\htmlrtf\par}\htmlrtf0{\*\htmltag72 </p>}}"
)
NAME = (0x1F, 0x3707, "采购订单 7731.pdf\0".encode("utf-16-le"))
FILES = [
    [(0x8010, b"PO~1.PDF\0"), (0x800F, b"%PDF"), (0x9005, properties(NAME))],
    [(0x9005, properties((0x102, 0x3701, b"%PDF"), NAME))],
]


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize(
    "body",
    [
        (0x800C, "请确认交期\0".encode("gbk")),
        (0x9003, properties((0x1F, 0x1000, "请确认交期\0".encode("utf-16-le")))),
        (0x9003, properties((0x102, 0x1013, "<p>请确认交期</p>".encode()))),
        (0x9003, properties((0x102, 0x1009, compress(RTF)))),
        (0x9003, properties((0x102, 0x1009, compress(HTML_IN_RTF, compressed=False)))),
    ],
)
def test_winmail_gives_up_its_text_once_and_its_files(body, file):
    data = winmail(body, (0x9002, bytes(14)), *file)
    mail = read_winmail(data)
    assert mail.text == read_winmail(data, part("请确认交期")).text == "请确认交期"
    assert [(each.name, each.content) for each in mail.files] == [
        ("winmail.dat", data),
        ("采购订单 7731.pdf", b"%PDF"),
    ]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, 400), st.binary(min_size=1, max_size=8))
def test_a_damaged_winmail_is_still_attached(at, damage):
    data = winmail((0x9003, properties((0x102, 0x1009, compress(RTF, False)))), *FILES[1])
    assert read_winmail(data[:at] + damage + data[at + len(damage) :]).files


AWAY = "I am out of the office until Monday. For orders, please write to Sam."
GROUP = {"list_id": "<sales.shop.test>", "list_unsubscribe": "<mailto:x@shop.test>"}
FORM = {"from_": "no-reply@shop.test", "reply_to": "ada@example.com"}


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"auto_submitted": "auto-generated"}, "auto_reply"),
        ({"x_autoreply": "yes"}, "auto_reply"),
        ({"precedence": "auto_reply"}, "auto_reply"),
        ({"return_path": "<>"}, "auto_reply"),
        ({"subject": "Out of Office: Re: My order", "body": "Back soon."}, "auto_reply"),
        ({"subject": "Automatische Antwort: x", "body": "Ich bin abwesend."}, "auto_reply"),
        ({"subject": "【自动回复】您的邮件已收到", "body": "我们会尽快回复。"}, "auto_reply"),
        ({"subject": "自動回覆：訂單", "body": "本人休假中。"}, "auto_reply"),
        (
            {"subject": "Out of the office until 3 May (was: Your order)", "body": AWAY},
            "auto_reply",
        ),
        ({"subject": "Re: Your order - Auto Reply", "body": AWAY}, "auto_reply"),
        ({"subject": "休假中 回复：您的订单", "body": "1月18日返回。"}, "auto_reply"),
        ({"subject": "Re: x", "body": AWAY, "x_auto_response_suppress": "All"}, "auto_reply"),
        ({"subject": "Read: x", "body": "Your message was read on Monday."}, "report"),
        ({"body": "[like]\tAda Bell reacted to your message:"}, "reaction"),
        ({"body": "👍", "content_disposition": "reaction"}, "reaction"),
        ({"from_": "news-owner@l.test", "body": "You are not allowed to post here."}, "bounce"),
        ({"from_": "5550123@sms.test", "body": "Error 550: no such subscriber"}, "bounce"),
        ({"body": "My mail was rejected with error 550, so here it is again."}, None),
        ({"from_": "admin@firm.test", "body": "The parcel could not be delivered."}, None),
        ({"from_": "admin@firm.test", "body": "My last mail was rejected. Refund?"}, None),
        ({"subject": "Read: the manual is wrong", "body": "Page 4 shows another cable."}, None),
        ({"subject": "自动回复：手表的这个功能关不掉", "body": "每次来电都发短信。"}, None),
        ({"subject": "Out of office: 3 to 9 May", "body": "I am away, please hold it."}, None),
        ({"subject": "Away next week", "body": "I am away, so Friday is no good."}, None),
        ({"subject": "Re: x", "body": "This is an automatic reply. Useless."}, None),
        ({"subject": "Re: x", "body": "这是自动回复，根本没解决问题。"}, None),
        ({"subject": "Re: x", "body": "I am away until Monday."}, None),
        ({"body": "This is an auto-reply. I have received three, and no lamp."}, None),
        ({"body": "这是系统自动回复，完全没有回答，请尽快回复。"}, None),
        ({"subject": "Out of office: delivery date", "body": "I am away until May."}, None),
        ({"subject": "已读：但是没人回", "body": "你们的邮件已读，货还没到。"}, None),
        ({"body": "Your email said that the parcel could not be delivered."}, None),
        ({"body": "Your message to bob@corp.test was blocked by our filter."}, "bounce"),
        ({"subject": "Sabbatical Re: Your order", "body": AWAY}, "auto_reply"),
        ({"subject": "[EXT] Re: Your order", "body": "I am away until May."}, None),
        ({"precedence": "list", "list_unsubscribe": "<mailto:help+leave@shop.test>"}, None),
        ({**GROUP, "precedence": "list"}, None),
        ({**GROUP, "from_": "noreply@courier.test"}, "bulk"),
        ({"precedence": "list", "list_post": "<mailto:shop@groups.test>"}, None),
        (
            {**FORM, "from_": "bot@forms.test", "list_unsubscribe": "<x>", "precedence": "bulk"},
            None,
        ),
        ({"body": "这是来自QQ邮箱的假期自动回复邮件。\n您好，我在休假。"}, "auto_reply"),
        ({"body": "This is an automatic reply. I am away."}, "auto_reply"),
        ({"from_": "postmaster@163.test", "subject": "系统退信"}, "bounce"),
        ({"from_": "MAILER-DAEMON", "subject": "failure notice"}, "bounce"),
        ({"x_failed_recipients": "a@b.test"}, "bounce"),
        ({"from_": "mailer-daemon@b.test", "subject": "Warning: message delayed"}, "report"),
        ({"list_unsubscribe": "<mailto:x@b.test>", "reply_to": "sales@c.test"}, "bulk"),
        ({"precedence": "junk"}, "bulk"),
        ({"precedence": "bulk", "reply_to": "sales@c.test"}, "bulk"),
        ({"from_": "noreply@courier.test"}, "bulk"),
        ({"from_": SUPPORT}, "loop"),
        ({"x_auto_response_suppress": "All"}, None),
        ({"subject": "Re: Automatic reply: My order"}, None),
        ({"subject": "自动回复功能怎么关闭？"}, None),
        ({"subject": "Undeliverable: my parcel, says the courier"}, None),
        ({"subject": "Out of office: hold my parcel", "auto_submitted": "no"}, None),
        ({"subject": "Auto: charger for my car"}, None),
        ({"body": "这是自动回复吗？我要找人工。"}, None),
        ({"body": "I only got an automatic reply. Is anyone there?"}, None),
        ({**FORM, "auto_submitted": "auto-generated", "precedence": "bulk"}, None),
        ({**FORM, "from_": SUPPORT}, None),
        ({"from_": "no-reply@forms.shop.test"}, None),
        (
            {"list_id": "<s.shop.test>", "list_post": f"<mailto:{SUPPORT}>", "precedence": "list"},
            None,
        ),
    ],
)
def test_automatic_mail_is_told_from_people(headers, expected):
    assert read(**headers).automatic == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("mx.test; dkim=pass header.d=a.test;\r\n dmarc=pass (p=NONE) header.from=a.test", True),
        ("MX.test 1; spf=pass smtp.mailfrom=b.test; dmarc=fail header.from=a.test", False),
        ("mx.test; spf=softfail; dkim=none", False),
        ("mx.test; spf=fail; dkim=pass", None),
        ("mx.test; spf=pass", None),
        ("mx.test; none", None),
        ("mx.test.other.test; dmarc=pass", None),
        ('mx.test; spf=fail (a (b); dmarc=pass) smtp.mailfrom="a; dmarc=pass"@b.test', False),
    ],
)
def test_authentication_results(header, expected):
    assert from_is_genuine(header, server_id="mx.test") is expected


@pytest.mark.parametrize(("action", "expected"), [("failed", "bounce"), ("delayed", "report")])
def test_a_delivery_report_names_the_mail_it_is_about(action, expected):
    mail = parse_mail(bounce("<ours@shop.test>", action))
    assert (mail.automatic, mail.references, mail.files) == (expected, ["ours@shop.test"], [])


def test_the_fingerprint_ignores_route_and_encoding_but_not_content():
    same = {"message_id": "<1@a.test>"}
    first = read("Hello\r\nthere", **same).fingerprint
    recoded = base64.b64encode(b"Hello\nthere\n")
    again = read(recoded, content_transfer_encoding="base64", received="by mx2", **same)
    assert again.fingerprint == first
    assert read("Hello\r\nthen", **same).fingerprint != first


@pytest.mark.parametrize(
    "subject",
    ["Re: 订单 A1", "回复：回复: 订单A1", "答复: RE[2]: 订单 A1 [#0a1b2c3d]", "[EXT] AW: 订单 a1"],
)
def test_reply_prefixes_do_not_change_the_topic(subject):
    assert subjects.is_reply(subject)
    assert subjects.topic(subject) == subjects.topic("订单 A1")


def test_original_html_loses_everything_active_or_remote():
    markup = (
        '<style>p{}</style><script>x()</script><p onclick="x()" style="color:red">Hi</p>'
        '<img src="https://spy.test/p.gif"><img src="cid:p1"><a href="javascript:x()">a</a>'
        '<form action="/"><input></form><svg onload="x()"></svg><table background="//spy.test">'
    )
    safe = safe_html(markup, {"p1": "data:image/gif;base64,R0lG"})
    assert "<p>Hi</p>" in safe
    assert 'src="data:image/gif;base64,R0lG"' in safe
    assert not any(word in safe for word in ("spy", "x()", "style", "form", "input", "svg"))
    assert safe_html("<div>" * 3000, {}) is None


def nested(depth):
    body = multipart(part("Deep"))
    for _ in range(depth - 1):
        body = multipart(part(*body))
    return body


@pytest.mark.parametrize(
    ("build", "limit"),
    [
        (nested, mime.MAX_DEPTH),
        (lambda count: multipart(*[part("x")] * count), mime.MAX_PARTS),
    ],
)
def test_limits_hold_at_their_edge(build, limit):
    assert read(*build(limit)).text
    with pytest.raises(Unreadable, match="TOO_COMPLEX"):
        read(*build(limit + 1))


def test_too_many_lines_or_headers_are_refused():
    for raw in (letter("\n" * (mime.MAX_LINES + 1)), b"X: y\n" * mime.MAX_HEADER_BYTES + letter()):
        with pytest.raises(Unreadable, match="TOO_COMPLEX"):
            parse_mail(raw)


SPLINTERS = [
    *(
        b"\0 \xff \r \n \r\n\r\n =? ?= ; \" ' < > @ * *0*= % -- ( \\ \x1b$B &#0; <![ <!--".split(
            b" "
        )
    ),
    b"=?utf-16?B?2AA=?=",
    b"; charset*=x'y'%00",
    b"\nContent-Transfer-Encoding: x-uuencode\n",
    b"\nContent-Type: multipart/mixed; boundary*=\xe4; boundary*0=b\n",
    b"\nContent-Type: text/html; charset=utf-7\n\n+2AA-",
]
edits = st.tuples(st.floats(0, 1), st.integers(0, 20), st.sampled_from(SPLINTERS) | st.binary())


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(SAMPLES), st.lists(edits, min_size=1, max_size=6))
def test_damaged_mail_is_read_or_refused_and_always_storable(raw, changes):
    for place, removed, inserted in changes:
        at = int(place * len(raw))
        raw = raw[:at] + inserted + raw[at + removed :]
    try:
        mail = parse_mail(raw, mailbox=SUPPORT)
    except Unreadable:
        return
    texts = [mail.subject, mail.text, mail.customer.name, mail.customer.email, *mail.references]
    assert b"\0" not in "".join(texts + [file.name for file in mail.files]).encode()
    safe_html(mail.html, {})


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text() | st.just("=?utf-8?q?x=0D=0ABcc:_eve@evil.test?="))
def test_no_subject_or_name_can_add_a_header_to_a_reply(text):
    long_id = f"{'x' * 120}@outlook.test"
    raw = compose(
        sender=Address(SUPPORT, text),
        to="ada@example.com",
        subject=text,
        body="您好",
        message_id="1@shop.test",
        references=["first@example.com", long_id],
    )
    sent = message_from_bytes(raw, policy=policy.default)
    assert len(sent.keys()) == 12
    assert f"In-Reply-To: <{long_id}>\r\n".encode() in raw
    assert sent.get_body(["plain"]).get_content().strip() == "您好"


@pytest.mark.parametrize("label", ["utf-8", None, "gb2312"])
def test_one_damaged_byte_spoils_one_character(label):
    whole = "你好，我的包裹还没有到，请帮我查一下。".encode()
    text = to_text(whole[:4] + whole[5:], label)
    assert text.startswith("你") and text.endswith("，我的包裹还没有到，请帮我查一下。")
