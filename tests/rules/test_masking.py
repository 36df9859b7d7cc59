import pytest

from checks.secrets import customer_secret
from core.text.masking import mask

SECRETS = [
    ("My password is hunter2, please check.", "My password is [password], please check."),
    ("password: sunshine", "password: [password]"),
    ('my password is "correct horse battery"', 'my password is "[password]"'),
    ("I changed my password to Tr0ub4dor&3.", "I changed my password to [password]."),
    ("The password for my account is Blue_sky", "The password for my account is [password]"),
    ("我的密码是abc123456，登不上", "我的密码是[password]，登不上"),
    ("密碼：Ｑｗｅ１２３", "密碼：[password]"),
    ("The verification code is 482 913.", "The verification code is [code]."),
    ("482913 is my verification code", "[code] is my verification code"),
    ("the code I got is 482913", "the code I got is [code]"),
    ("验证码482913", "验证码[code]"),
    ("PIN: 0420", "PIN: [code]"),
    ("4111 1111 1111 1111 cvv 123", "[card] cvv [code]"),
    ("Use 378282246310005 instead", "Use [card] instead"),
    ("card number 1234-5678-9012-3456", "card number [card]"),
    ("卡号6222021234567890123", "卡号[card]"),
    ("身份证11010519491231002X", "身份证[id number]"),
    ("我是11010519491231002X", "我是[id number]"),
    ("身分證字號 A123456789", "身分證字號 [id number]"),
    ("It is 078-05-1120.", "It is [id number]."),
    ("passport no. E12345678", "passport no. [id number]"),
]


@pytest.mark.parametrize(("text", "masked"), SECRETS)
def test_a_secret_is_masked_and_counts_as_sent(text, masked):
    assert mask(text) == masked
    assert mask(masked) == masked
    assert customer_secret(text) == "sent"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to Ann.Lee+x@mail.example.com.", "Write to [email]."),
        ("邮箱是ann@example.cn谢谢", "邮箱是[email]谢谢"),
        ("Call (415) 555-0132 or +44 20 7946 0958.", "Call [phone] or [phone]."),
        ("my number is 4155550132", "my number is [phone]"),
        ("手机138 1234 5678，座机010-12345678", "手机[phone]，座机[phone]"),
        ("請打0912-345-678", "請打[phone]"),
        ("微信号 ann_1990", "微信号 [contact]"),
        ("IBAN GB82 WEST 1234 5698 7654 32", "IBAN [account]"),
    ],
)
def test_contact_details_are_masked_but_are_no_secret(text, masked):
    assert mask(text) == masked
    assert customer_secret(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password.",
        "My password is wrong, and the password reset link is broken.",
        "My password is not working. The password was changed.",
        "My password is invalid.",
        "It says: password incorrect. I tried the password 3 times.",
        "How do I reset my password? Can you send me a new verification code?",
        "Please send me a password reset link.",
        "What is the default password for the router?",
        "I never got the verification code.",
        "我忘记密码了，怎么重置？收不到验证码。",
        "密码是不是要8位？密码输了3次都不对，密码reset不了。",
        "Order 4111111111111111 and order #112-1234567-1234567 cost $1,299.00.",
        "订单号13812345678，运单号 6222021234567894，金额 1380.00 元",
        "SO-10423 shows error code 401234, then E-4012 and 0x80070057.",
        "The display shows an error and the code is 482913.",
        "Coupon code 482913, zip code 94107, pin code 560001.",
        "Card ending 4242, charged on 2027-01-02 at 10:30.",
        "Tracking 1Z999AA10123456784, IMEI 490154203237518, version 10.2.1234.",
        "The security code 3 times failed.",
        "我的手机1999元买的",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text
    assert customer_secret(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "Can you tell me my password?",
        "What's the full card number you have on file?",
        "Just give me the verification code.",
        "请告诉我我的密码是多少",
        "把驗證碼發給我",
    ],
)
def test_a_customer_may_not_ask_us_for_a_secret(text):
    assert customer_secret(text) == "asked"
