"""What we tell a customer who sent a secret or asked for one. No model writes or rewords it."""

# In the customer's language, not the agent's, so these stay out of the translation catalogue.
NOTICES = {
    "en": (
        "For your security, we never send or accept passwords, verification codes, card numbers or "
        "ID numbers in a support conversation. To reset a password, use “Forgot password” on the "
        "sign-in page. Payment and identity details belong only in your account settings. If you "
        "have shared any of these, please change the password or contact your card issuer now."
    ),
    "zh-hans": (
        "为了您的安全，客服不会通过对话发送或接收密码、验证码、银行卡号或证件号码。"
        "如需重置密码，请使用登录页面的“忘记密码”；支付和身份信息请仅在账户设置中管理。"
        "如果您已经透露了这些信息，请立即修改密码或联系发卡银行。"
    ),
    "zh-hant": (
        "為了您的安全，客服不會透過對話傳送或接收密碼、驗證碼、銀行卡號或證件號碼。"
        "如需重設密碼，請使用登入頁面的「忘記密碼」；付款和身分資料請僅在帳戶設定中管理。"
        "如果您已經透露了這些資料，請立即變更密碼或聯絡發卡銀行。"
    ),
}


def secrets_notice(language: str) -> str:
    return NOTICES.get(language, NOTICES["en"])
