"""Secrets that are known by their shape alone."""

import re

SECRET = "$SECRET"
_SHAPES = re.compile(
    # A key that is cut short ends with its last character, so that the JSON or HTML around it stays whole.
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\w\s+/=:,]|\\+[nr]|-(?!----))*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
    r"|LS0tLS1CRUdJTi[A-Za-z0-9+/]{40,}=*"  # PEM in base64, as in a kubeconfig or a Secret
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"  # a JSON web token
    r"|(?i:(?<=token=)|(?<=password=))[\w.~+/%-]{4,}"  # in a flag or a query
    r"|(?<=Bearer )[\w.~+/-]{16,}=*"
    r"|(?<=://)[^\s/@:\"]+:[^\s/@\"]+(?=@(?!sha256:))"  # a password in a URL
)


def masked(text: str, mask: str = SECRET) -> str:
    return _SHAPES.sub(mask, text)
