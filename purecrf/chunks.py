"""Label names that mark chunks: B-NP, I_NAME, or a bare E."""

from __future__ import annotations

# BILOU and BMES are other spellings of BIOES.
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}


def chunk_role(label: str) -> tuple[str, str]:
    """(B, I, E or S, the chunk's type), or ("O", "") for a label outside any chunk."""
    if label[:1] in _ROLES and label[1:2] in ("", "-", "_"):
        return _ROLES[label[0]], label[2:]
    return "O", ""
