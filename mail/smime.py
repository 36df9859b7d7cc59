"""Mail that is signed in S/MIME's opaque form. It is unwrapped; the signature is not checked."""


def is_whole_mail(content_type: str, name: str) -> bool:
    """As opposed to a signed file that is attached, such as invoice.pdf.p7m."""
    return name.lower() == "smime.p7m" or (not name and content_type.endswith("pkcs7-mime"))


def signed_content(data: bytes) -> bytes | None:
    """The MIME part inside, or None if it is encrypted or damaged."""
    from asn1crypto.cms import ContentInfo  # slow to import, and rarely needed

    try:
        content = ContentInfo.load(data)["content"]["encap_content_info"]["content"].native
    except (KeyError, TypeError, ValueError, RecursionError):
        return None
    return content if isinstance(content, bytes) else None
